"""A package for a journal, and checking one. See docs/reference/publishing.md."""
