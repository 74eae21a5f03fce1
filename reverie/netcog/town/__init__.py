"""A town before its first step: its map, its cast, and the files that they come from."""
