"""Scores of sampled waves, weighted to match their design."""
