"""Measures of news, gatherings and opinions."""
