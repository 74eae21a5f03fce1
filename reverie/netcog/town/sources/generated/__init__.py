"""Towns made from a recipe and a seed, as the same files that a person would write."""
