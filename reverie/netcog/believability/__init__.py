"""Blind ratings of how believable agents' answers are. See docs/reference/believability.md."""
