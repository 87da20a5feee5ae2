"""What each call stack of a function cost, on one side."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Subject(StrEnum):
    """What is counted: seconds a call, bytes at the peak, or bytes kept with each call."""

    MEDIAN = "median"
    MEAN = "mean"
    PEAK = "peak"
    LEAK = "leak"


class Frame(NamedTuple):
    """A line, known by its text, so that it is the same on both sides wherever it has moved."""

    file: str
    function: str
    source: str
    repeat: int = 0
    """How many lines before it in the function read the same."""


class Cost(NamedTuple):
    """Without that of the functions which it calls."""

    amount: float = 0.0
    events: float = 0.0
    """How often the tracer met it in a call. Each return to it counts too."""
    runs: float = 0.0

    @classmethod
    def total(cls, costs: Iterable["Cost"]) -> "Cost":
        return cls(*map(sum, zip(*costs, strict=True)))


Stack = tuple[Frame, ...]
"""The outermost frame comes first."""


@dataclass(frozen=True)
class Stacks:
    costs: dict[Stack, Cost]
    numbers: dict[Frame, int]
    """Of the lines."""
    edited: frozenset[Frame]
    """The lines that the other side's file lacks."""
    own: frozenset[str]
    """The files of the checkout."""
    overhead: float = 0.0
    """What each event added to an amount."""
    threads: int = 1
