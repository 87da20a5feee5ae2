"""The processes that are timed: how they start, talk, take turns and end."""
