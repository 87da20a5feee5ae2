"""Tells people of results: on GitHub, in a terminal and on the dashboard."""
