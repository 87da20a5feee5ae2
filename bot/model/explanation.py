"""Why a case got slower."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Operator:
    """A node, and the seconds that it gained on each call."""

    name: str
    op_type: str
    change: float


@dataclass(frozen=True)
class Cause:
    """The operator type that explains most of a slowdown."""

    op_type: str
    new_nodes: int
    change: float
    share: float
