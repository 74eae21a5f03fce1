"""Smallville's run folders: reading them as runs, and writing runs as them."""
