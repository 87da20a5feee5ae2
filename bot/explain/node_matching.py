"""Which node of the head is which node of the base, whatever they are called."""

import statistics
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from bot.explain.fusions import family
from bot.results.profile import Node

Twins = tuple[Node | None, Node | None]
Key = Callable[[Node], Hashable]

MOST_CELLS = 4_000_000
# They only choose between alignments that match equally many nodes.
TIME_WEIGHT, NAME_WEIGHT = 1e-4, 2e-5


def match(base: Sequence[Node], head: Sequence[Node]) -> list[Twins]:
    """Every node once: the head's in their order, then those that only the base has."""
    old, new = dict(enumerate(base)), dict(enumerate(head))
    twins: dict[int, Node] = {}
    for method, key in (
        (_in_order, _stable_name),
        (_aligned, _signature),
        (_in_order, _signature),  # branches may run in another order
        (_aligned, lambda node: (family(node.op_type), *(shape for _, shape in node.outputs))),
        (_aligned, lambda node: family(node.op_type)),
        (_in_order, lambda node: family(node.op_type)),
    ):
        for before, after in list(method(old, new, key)):
            twins[after] = old.pop(before)
            del new[after]
    matched: list[Twins] = [(twins.get(index), node) for index, node in enumerate(head)]
    return matched + [(node, None) for node in old.values()]


def _stable_name(node: Node) -> Hashable:
    """A name that ends in a number may have passed to another node."""
    return id(node) if node.name[-1:].isdigit() else (node.name, _signature(node))


def _signature(node: Node) -> Hashable:
    return node.op_type, node.inputs, node.outputs


def _in_order(old: dict[int, Node], new: dict[int, Node], key: Key) -> Iterator[tuple[int, int]]:
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, node in old.items():
        waiting[key(node)].append(index)
    for index, node in new.items():
        if queue := waiting[key(node)]:
            yield queue.popleft(), index


def _aligned(old: dict[int, Node], new: dict[int, Node], key: Key) -> Iterator[tuple[int, int]]:
    """The longest common subsequence, as in a diff."""
    import numpy as np  # here, as it would delay the first worker of every comparison

    if not 0 < len(old) * len(new) <= MOST_CELLS:
        return
    times = [
        np.array([statistics.median(node.seconds or [0]) + 1e-9 for node in side.values()])
        for side in (old, new)
    ]
    likeness = np.minimum.outer(*times) / np.maximum.outer(*times)
    worth = 1 + TIME_WEIGHT * likeness + NAME_WEIGHT * _equal(old, new, lambda node: node.name)
    worth[~_equal(old, new, key)] = -1
    best = np.zeros((len(old) + 1, len(new) + 1))
    for row, gains in enumerate(worth):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + gains))
    rows, columns = list(old), list(new)
    while rows and columns:
        here = best[len(rows), len(columns)]
        if here == best[len(rows) - 1, len(columns)]:
            rows.pop()
        elif here == best[len(rows), len(columns) - 1]:
            columns.pop()
        else:
            yield rows.pop(), columns.pop()


def _equal(old: dict[int, Node], new: dict[int, Node], key: Key) -> Any:
    import numpy as np

    codes: dict[Hashable, int] = {}
    rows, columns = (
        [codes.setdefault(key(node), len(codes)) for node in side.values()] for side in (old, new)
    )
    return np.equal.outer(rows, columns)
