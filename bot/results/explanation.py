"""Why a case got slower. Changes are in seconds a call."""

from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    """How the head's nodes differ from the base's."""

    NEW = "new nodes"
    REMOVED = "removed nodes"
    FUSION = "lost fusion"
    QUANTISATION = "lost quantisation"
    WEIGHTS = "weights as inputs"
    PLACEMENT = "moved to the CPU"
    BACKEND = "changed provider"
    DATA_TYPE = "changed data type"
    SHAPE = "changed shape"
    RUNS = "more runs"
    SLOWER = "slower nodes"


class Doubt(StrEnum):
    """Why no cause is named."""

    NOISE = "noise"
    SCATTERED = "scattered"
    LAUNCH_TIMES = "launch times"
    NOT_LATENCY = "not latency"


@dataclass(frozen=True)
class Operator:
    """A node, or all those of one type, and the time that it gained."""

    name: str
    op_type: str
    change: float
    provider: str = ""
    share: float = 0.0


@dataclass(frozen=True)
class Cause:
    """Nodes that changed in one way. `op_type` is that of those which gained most."""

    op_type: str
    nodes: int
    change: float | None
    """None where they could not be timed, or not told from noise."""
    share: float
    kind: Kind = Kind.NEW
    others: int = 0
    """How many nodes of further types belong to it."""
    name: str = ""
    """The node that gained most, which `before` and `after` describe."""
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Explanation:
    """The detail behind a cause."""

    increase: float
    """What the shares are of. 0 where only the graphs were compared."""
    differences: list[Cause] = field(default_factory=list)
    types: list[Operator] = field(default_factory=list)
    left_over: float = 0.0
    """The part of the increase that `differences` do not account for."""
    opsets: tuple[int, int] | None = None
    """Where they differ."""
    doubt: Doubt | None = None
    phase: str = ""
    """The metric of the part of a generation that was profiled."""
    file: str = ""
    """In a pipeline, the one that was profiled."""
    stage: tuple[str, float] | None = None
    """For a longer load: the stage that grew most, and by how much."""


@dataclass(frozen=True)
class Split:
    """The fractions by which a new model and a new runtime each changed a metric."""

    runtimes: tuple[str, str]
    model: float | None
    runtime: float | None
    """Both are None where noise hid them."""
