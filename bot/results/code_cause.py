"""Which lines of Python account for a slowdown."""

from dataclasses import dataclass, field

from bot.results.explanation import Doubt


@dataclass(frozen=True)
class Line:
    """A line of the head, and what it gained. Its file is relative to the checkout or package."""

    function: str
    file: str
    number: int
    source: str
    change: float
    share: float


@dataclass(frozen=True)
class Flame:
    """A box of a flame graph. It follows its caller, whose depth is one less."""

    depth: int
    label: str
    head: float
    change: float


@dataclass(frozen=True)
class CodeCause:
    """Changes are in seconds a call, or in bytes for memory."""

    increase: float
    line: Line | None = None
    """The cause. Its function's other lines may have gained too."""
    function_share: float = 0.0
    inside: Line | None = None
    """Where most of its gain arose, if that is in a function which it calls."""
    lines: list[Line] = field(default_factory=list)
    doubt: Doubt | None = None
    is_leak: bool = False
    """Then changes are in bytes a call."""
    in_runtime: float = 0.0
    """The share that arose in ONNX Runtime."""
    flames: list[Flame] = field(default_factory=list)
