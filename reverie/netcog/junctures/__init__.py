"""Finding what a story's spread hung on, and testing it. See docs/reference/junctures.md."""
