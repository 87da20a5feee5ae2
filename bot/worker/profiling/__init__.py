"""Profiles a function, in a worker that is never timed."""
