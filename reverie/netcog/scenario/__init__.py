"""Turning policy documents and trend tables into a scenario for a town."""
