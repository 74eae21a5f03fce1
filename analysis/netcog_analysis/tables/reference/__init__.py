"""The reference study's tables, by its own definitions."""
