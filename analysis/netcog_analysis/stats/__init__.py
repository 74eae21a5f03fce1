"""Null models, tests and intervals. They take arrays, and know nothing of files."""
