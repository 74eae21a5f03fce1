"""The map, the clock, the cast and the bundled towns."""
