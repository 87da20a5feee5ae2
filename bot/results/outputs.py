"""What a model computes and where, as opposed to how fast."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

CACHE = re.compile(r"(?i)(?<![a-z])(present|past)|cache|key_values")  # not "representation"


def by_importance(outputs: Iterable[str]) -> list[str]:
    """The main one leads: the logits, or else the first that is no part of a cache."""
    return sorted(outputs, key=lambda name: (name != "logits", bool(CACHE.search(name))))


@dataclass(frozen=True)
class Value:
    """An input or an output of one call."""

    name: str
    type: str
    shape: list[int]
    largest: float
    """The largest finite magnitude, leaving out a mask's."""
    non_finite: dict[str, float]
    """The share of its elements that are NaN, infinity and -infinity."""
    axes: list[int | None] = field(default_factory=list)
    """As the model declares them. None for a dynamic one."""

    @property
    def signature(self) -> str:
        return f"{self.name}: {self.type}{self.shape}"


@dataclass(frozen=True)
class Placed:
    name: str
    op_type: str
    provider: str


@dataclass(frozen=True)
class Inspection:
    """One side's call on the same inputs as the other's."""

    runtime: str
    inputs: list[Value]
    outputs: list[Value]
    nodes: list[Placed] | None
    """None where the runtime cannot tell without its profiler."""
    gaps: dict[str, float] = field(default_factory=dict)
    """The side that came second has the largest difference in each output that it could compare."""


@dataclass(frozen=True)
class Output:
    """How one output of the head differs from the base's."""

    name: str
    distance: float | None
    """The largest difference over the base's largest magnitude. None if they cannot be compared."""
    new_values: list[str] = field(default_factory=list)
    """Which of NaN, infinity and -infinity are new."""
    is_random: bool = False
    """Whether the model draws random numbers."""
    scale: float = 0.0
    """That magnitude. 0 where the difference has none to be measured by, and counts as 1."""


@dataclass(frozen=True)
class Move:
    """The nodes of one type that the head newly leaves to another provider."""

    op_type: str
    nodes: int
    name: str
    """One of them."""
    provider: str
    """The one that was asked for."""
    to: str = "CPU"
