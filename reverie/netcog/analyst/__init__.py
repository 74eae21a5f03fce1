"""A model that answers questions about a run, with read-only tools. See docs/reference/analyst.md."""
