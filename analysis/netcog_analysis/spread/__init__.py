"""News, gatherings and opinions: what has spread through a run, and its measures."""
