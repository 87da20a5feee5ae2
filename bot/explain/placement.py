"""Which nodes the head leaves to a slower provider, and the base did not."""

from collections import Counter
from collections.abc import Sequence

from bot.config.values import SUFFIX
from bot.explain.fusions import family
from bot.results.grouping import grouped
from bot.results.outputs import Move, Placed
from bot.results.profile import Node

CPUS = ("CPU", "CPUExecutionProvider", "CpuRef", "CpuAcc")
SHAPE_ARITHMETIC = {
    *("Add", "Sub", "Mul", "Div", "Mod", "Neg", "Sqrt", "Ceil", "Floor", "Min", "Max", "Cast"),
    *("Equal", "Greater", "Less", "Not", "Where", "Range", "ReduceProd", "ConstantOfShape"),
    *("Shape", "Size", "Gather", "Slice", "Split", "Concat", "Expand", "Identity", "Reshape"),
    *("Squeeze", "Unsqueeze", "Transpose"),
}
"""The runtime keeps these on the CPU by choice where they work on shapes."""


def moves(
    base: Sequence[Placed | Node], head: Sequence[Placed | Node], provider: str
) -> list[Move]:
    """Counted by type, so that names do not matter. The most numerous are first."""
    found = _to("CPU", base, head, provider)
    if provider == "Tensorrt":  # CUDA takes what it refuses, before the CPU does
        base, head = ([n for n in nodes if _place(n) != "CPU"] for nodes in (base, head))
        found += _to("CUDA", base, head, provider)
    return sorted(found, key=lambda move: -move.nodes)


def _to(
    place: str, base: Sequence[Placed | Node], head: Sequence[Placed | Node], provider: str
) -> list[Move]:
    (there_before, rest_before), (there, rest) = _census(base, place), _census(head, place)
    found = []
    for kind, nodes in there.items():
        count = len(nodes) - len(there_before[kind])
        if kind in SHAPE_ARITHMETIC:
            count = min(count, rest_before[kind] - rest[kind])
        if count > 0:
            known = {node.name for node in there_before[kind]}
            example = min(nodes, key=lambda node: node.name in known)
            found.append(Move(example.op_type, count, example.name, provider, place))
    return found if rest_before else []


def _census(
    nodes: Sequence[Placed | Node], place: str
) -> tuple[dict[str, list[Placed | Node]], Counter[str]]:
    there = grouped((family(node.op_type), node) for node in nodes if _place(node) == place)
    return there, Counter(family(node.op_type) for node in nodes if _place(node) != place)


def _place(node: Placed | Node) -> str:
    return "CPU" if node.provider in CPUS else node.provider.removesuffix(SUFFIX)
