"""Built-in extensions that import only `netcog.ext`, as a plug-in would."""
