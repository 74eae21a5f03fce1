"""Readers of the files in a survey folder. They check their input and compute no scores."""
