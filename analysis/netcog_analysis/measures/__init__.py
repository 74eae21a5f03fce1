"""Measures of answers against the truth. They take loaded data and write nothing."""
