"""Pure functions from reports to text."""
