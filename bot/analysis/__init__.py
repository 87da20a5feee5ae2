"""Pure functions from samples to verdicts."""
