"""Results and profiles as files, one format a module."""
