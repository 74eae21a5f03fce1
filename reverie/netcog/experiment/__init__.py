"""Shocks, and whole studies made of runs, waves and shocks."""
