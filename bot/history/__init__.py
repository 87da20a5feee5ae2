"""Records the default branch, and finds the commits that slowed it."""
