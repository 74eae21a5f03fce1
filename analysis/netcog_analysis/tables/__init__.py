"""Measures laid out as tables that explain their own columns."""
