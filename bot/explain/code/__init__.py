"""The cause of a slowdown in Python code. See docs/causes.md."""
