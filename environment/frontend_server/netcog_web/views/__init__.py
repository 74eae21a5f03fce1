"""One module for each page, with the data that its scripts fetch."""
