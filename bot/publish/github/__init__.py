"""GitHub's events, its API and a runner's files."""
