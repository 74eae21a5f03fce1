"""Asking the town about itself: instruments, waves, interviews and ground truth."""
