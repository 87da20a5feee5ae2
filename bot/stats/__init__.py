"""Pure functions: intervals, sequential looks, verdicts, and steps in a series."""
