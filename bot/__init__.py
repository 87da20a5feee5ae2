"""Laggard, a performance-regression bot."""
