"""The static site that shows the history."""
