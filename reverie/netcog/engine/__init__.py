"""The step loop, and what happens in a step."""
