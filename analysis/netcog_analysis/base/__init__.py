"""Errors, file formats, vocabulary, and reading and writing tables."""
