"""Why a case got slower, and whether it still computes the same thing."""
