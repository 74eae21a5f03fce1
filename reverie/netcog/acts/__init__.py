"""Reading an act from its arguments, and doing it to a saved run. `engine.acts` defines them."""
