"""The tables of tie scores."""
