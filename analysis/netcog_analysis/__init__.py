"""Survey files in; tables, statistics and figures out."""
