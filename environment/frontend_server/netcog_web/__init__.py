"""The Django site. It reads runs and experiments, and never drives the clock."""
