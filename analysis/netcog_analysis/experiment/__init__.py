"""Replicated experiments: outcomes, inference, tables and the report."""
