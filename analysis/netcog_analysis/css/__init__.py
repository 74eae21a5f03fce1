"""Cognitive social structures: what each person says about every pair, as NumPy arrays."""
