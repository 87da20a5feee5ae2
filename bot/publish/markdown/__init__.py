"""Comments and job summaries."""
