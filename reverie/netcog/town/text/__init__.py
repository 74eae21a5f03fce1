"""Finding names and ties in English text."""
