"""Protocols: reading them, laying out their runs, and keeping the record of an experiment."""
