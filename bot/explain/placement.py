"""Which nodes the head runs on the CPU and the base did not."""

from collections import Counter
from collections.abc import Sequence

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
    (cpu_before, device_before), (cpu_after, device_after) = _census(base), _census(head)
    found = []
    for kind, nodes in cpu_after.items():
        count = len(nodes) - len(cpu_before[kind])
        if kind in SHAPE_ARITHMETIC:
            count = min(count, device_before[kind] - device_after[kind])
        if count > 0:
            known = {node.name for node in cpu_before[kind]}
            example = min(nodes, key=lambda node: node.name in known)
            found.append(Move(example.op_type, count, example.name, provider))
    return sorted(found, key=lambda move: -move.nodes) if device_before else []


def _census(nodes: Sequence[Placed | Node]) -> tuple[dict[str, list[Placed | Node]], Counter[str]]:
    on_cpu = grouped((family(node.op_type), node) for node in nodes if node.provider in CPUS)
    return on_cpu, Counter(family(node.op_type) for node in nodes if node.provider not in CPUS)
