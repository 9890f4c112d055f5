"""Machine versions of human articles."""
