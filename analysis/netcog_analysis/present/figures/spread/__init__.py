"""The figures of news, gatherings and opinions."""
