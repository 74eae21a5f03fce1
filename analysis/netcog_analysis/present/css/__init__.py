"""`netcog css`: scoring a table of perceptions from any source."""
