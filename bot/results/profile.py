"""Where the time of each call went, whichever runtime recorded it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

Tensor = tuple[str, tuple[int, ...]]
"""A data type and a shape."""


@dataclass(frozen=True)
class Node:
    """A node of the graph as it ran. Times are in seconds, one for each call."""

    name: str
    op_type: str
    provider: str
    host: Sequence[float]
    """Without the nodes in its body."""
    on_device: bool = False
    """Then `host` is only the time to launch it, or to wait for others."""
    kernels: Sequence[float] | None = None
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()
    runs: float = 1.0
    """How often it ran in an average call."""

    @property
    def seconds(self) -> Sequence[float] | None:
        """The time of its own work, where that is known."""
        return self.kernels if self.on_device else self.host


@dataclass(frozen=True)
class Profile:
    name: str
    calls: Sequence[float]
    nodes: list[Node]
    """In the order in which they ran."""
    graph: "Graph | None" = None
    absorbed: Counter[str] = field(default_factory=Counter)
    """By operator type, how many of the model's nodes did not run as nodes of their own."""

    @property
    def has_only_launches(self) -> bool:
        """Whether nodes ran on a device, and none of its kernels was timed."""
        return {node.kernels is None for node in self.nodes if node.on_device} == {True}

    def last(self, calls: int) -> "Profile":
        nodes = [
            replace(n, host=n.host[-calls:], kernels=n.kernels and n.kernels[-calls:])
            for n in self.nodes
        ]
        return replace(self, calls=self.calls[-calls:], nodes=nodes)


def after_warm_up(profiles: list[Profile], most: int | None = None) -> list[Profile]:
    """Equally many calls of each. One has fewer than it made where the profiler ran out of room."""
    calls = max(min(len(profile.calls) for profile in profiles) - 1, 1)
    return [profile.last(min(calls, most or calls)) for profile in profiles]


@dataclass(frozen=True)
class SourceNode:
    name: str
    op_type: str
    inputs: list[str]
    outputs: list[str]


@dataclass(frozen=True)
class Graph:
    """A model as its file has it, before the runtime optimised it. Bodies are included."""

    nodes: list[SourceNode]
    opset: int | None
    inputs: frozenset[str] = frozenset()
    """Those that a call can feed."""
    constants: frozenset[str] = frozenset()
