"""The default gate on loading and on the first call, which are short and noisy in most models."""

from bot.config.schema import Settings

METRICS = ("load_time", "first_run")
THRESHOLD = 0.25
FLOOR = 0.1
"""Seconds. Less growth is no slowdown, whatever its share."""


def has_default_gate(settings: Settings, metric: str) -> bool:
    """A threshold that the user names has no floor."""
    return metric in METRICS and metric not in settings.thresholds
