"""Whole studies made of runs, waves and acts."""
