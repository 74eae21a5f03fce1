"""The commands of `netcog`. Each imports what it needs when called, so `--help` is instant."""
