"""The `netcog` command and the reverie prompt."""
