"""Reading, checking and generating a town's files."""
