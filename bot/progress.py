"""How long jobs tell what they are doing."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Told what is going on, and the share of that step which is done."""
