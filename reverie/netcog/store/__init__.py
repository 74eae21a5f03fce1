"""Runs on disk: the run file, checkpoints, forks and imports."""
