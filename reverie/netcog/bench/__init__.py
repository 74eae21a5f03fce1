"""A fixed test of network cognition that any model can take. See docs/reference/bench.md."""
