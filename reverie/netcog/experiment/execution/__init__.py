"""Doing a protocol's jobs, in this process, in others, or on a cluster."""
