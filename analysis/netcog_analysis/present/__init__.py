"""Figures, reports and notes, made from the tables."""
