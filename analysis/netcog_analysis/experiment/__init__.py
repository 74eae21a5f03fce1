"""Replicated experiments: their outcomes, effects and tests."""
