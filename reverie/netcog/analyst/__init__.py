"""A model that answers questions about a run. docs/reference/analyst.md describes it."""
