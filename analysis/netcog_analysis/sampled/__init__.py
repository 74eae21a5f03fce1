"""Sampled waves: their design, and scores that are weighted to match it."""
