"""What is stored about the commits of a branch. docs/history.md gives the format."""

from dataclasses import dataclass, field
from enum import StrEnum

from bot.results.evidence import Machine
from bot.results.findings import Verdict
from bot.results.metrics import Format, format_for

IMPORTED = "imported"
"""The segment of results that another tool measured."""


class Shape(StrEnum):
    STEP = "step"
    GRADUAL = "gradual"
    RANGE = "range"
    """A step somewhere among commits that could not be measured."""


class State(StrEnum):
    SUSPECT = "suspect"
    CLEARED = "cleared"
    UNDECIDED = "undecided"
    OPEN = "open"
    ACCEPTED = "accepted"
    FIXED = "fixed"


@dataclass(frozen=True)
class Alert:
    """A slowdown in the history, from the suspicion to the fix."""

    benchmark: str
    metric: str
    last_good: str
    first_slow: str
    last_slow: str
    """For a step, the same as `first_slow`."""
    raised_at: str
    updated_at: str
    change: float
    shape: Shape
    state: State
    segment: str = ""
    level: float = 0.0
    """The series before the slowdown, by which a fix is known."""
    limit: float | None = None
    """One that it broke, and that a fix must meet."""
    origin: str = ""
    """The segment and name that it was raised under, by which its comment knows it."""
    cause: str = ""
    operators: tuple[tuple[str, str, float], ...] = ()
    """The name, type and added seconds of the nodes that gained most."""

    @property
    def key(self) -> tuple[str, ...]:
        """Two jobs may confirm one slowdown, but each rerun that does not is its own."""
        return (
            self.metric,
            self.segment,
            self.first_slow,
            "" if self.is_confirmed else self.raised_at,
        )

    @property
    def is_confirmed(self) -> bool:
        return self.state in (State.OPEN, State.ACCEPTED, State.FIXED)


@dataclass(frozen=True)
class StoredCase:
    verdict: Verdict
    control: str | None
    runtime: str
    values: dict[str, float]
    changes: dict[str, tuple[float, float, float]]
    """For each gated metric: the change since the control commit, and its interval."""
    segment: str = ""
    """The same for results of one definition on one kind of runner."""
    control_levels: dict[str, float] = field(default_factory=dict)
    """Where the control stands in the series, so that it goes on when the control moves."""
    is_control: bool = False
    """Whether later commits are compared with this one."""
    provider: str = ""

    @property
    def is_paired(self) -> bool:
        """Whether it is part of a series of comparisons with a control."""
        return bool(self.values) and self.segment not in ("", IMPORTED)


@dataclass(frozen=True)
class Record:
    """One file on the data branch: the summaries of one run on one commit."""

    commit: str
    config: str
    time: str
    machine: Machine
    cases: dict[str, StoredCase]
    alerts: list[Alert] = field(default_factory=list)
    """Those raised or updated at this commit, and earlier ones that are still open."""
    format: Format = 1
    """Follows from its metrics."""

    def __post_init__(self) -> None:
        metrics = {alert.metric for alert in self.alerts}
        for case in self.cases.values():
            metrics.update(case.values, case.changes, case.control_levels)
        object.__setattr__(self, "format", format_for(metrics))


@dataclass(frozen=True)
class Row:
    """One result in a history that another tool kept. The value is in the metric's unit."""

    commit: str
    benchmark: str
    metric: str
    value: float
    time: str = ""


@dataclass(frozen=True)
class Replay:
    alerts: list[Alert]
    """Each as it was raised."""
    updates: list[Alert]
    """The same alerts when they grew or were fixed."""
    commits: int
    benchmarks: int
    notes: list[str]
