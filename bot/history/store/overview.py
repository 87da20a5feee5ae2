"""A whole history, as the dashboard shows it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bot.results.findings import Verdict
from bot.results.records import Alert

Column = NDArray[np.float32]
"""A number for each run of a benchmark, oldest first. NaN where the run has none."""


@dataclass(frozen=True)
class Segment:
    key: str
    runner: str


@dataclass
class Timeline:
    """One benchmark of one config."""

    config: str
    name: str
    provider: str = ""
    segments: list[Segment] = field(default_factory=list)
    places: dict[str, Column] = field(default_factory=dict)
    """`commit` and `control` index the commits, and `segment` the list above."""
    metrics: dict[str, dict[str, Column]] = field(default_factory=dict)
    """For each: `value`, and if it is gated `change`, `low`, `high` and `control_level`."""
    alerts: dict[Alert, set[str]] = field(default_factory=dict)
    """The confirmed ones as they stand now, each with the segments that had it."""
    absence: Verdict | None = None
    """Why its last value is not of today: it has failed since, or been removed."""


@dataclass(frozen=True)
class Overview:
    address: str
    """The repository's on the web, or empty."""
    commits: list[tuple[str, int, str]]
    """The hash, time and subject of each, oldest first."""
    timelines: list[Timeline]
    notes: list[str]
