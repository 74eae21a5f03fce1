"""From documents to a knowledge graph. docs/reference/graphs.md describes it."""
