"""Pure functions from stored runs to suspects and alerts."""
