"""What every part of netcog rests on. It knows nothing of towns."""
