"""The lines that ran, each below the line that called it."""

from typing import Any, Optional

MOST_NODES = 100_000
Place = tuple[str, str, int]
"""A file, a function and a line."""


class Node:
    __slots__ = ("amount", "children", "events", "index", "parent", "place", "runs")

    def __init__(self, place: Place, parent: Optional["Node"], index: int) -> None:
        self.place, self.index = place, index
        self.parent: Node = parent or self
        self.children: dict[Place, Node] = {}
        self.amount = self.events = self.runs = 0


class CallTree:
    def __init__(self) -> None:
        self.root = Node(("", "", 0), None, 0)
        self.nodes = [self.root]

    def below(self, parent: Node, place: Place, name: str = "") -> Node:
        """`name` is the function's full one. Once the tree is full, all goes to its root."""
        if place not in parent.children:
            if len(self.nodes) >= MOST_NODES:
                return self.root
            named = place[0], name or place[1], place[2]
            self.nodes.append(Node(named, parent, len(self.nodes)))
            parent.children[place] = self.nodes[-1]
        return parent.children[place]

    def at(self, parent: Node, frame: Any) -> Node:
        code = frame.f_code
        place = code.co_filename, code.co_name, frame.f_lineno or code.co_firstlineno
        name = getattr(code, "co_qualname", "")  # new in Python 3.11
        return parent.children.get(place) or self.below(parent, place, name)

    def rows(self, values: list[tuple[float, ...]]) -> list[Any]:
        """For each node but the root: its parent, its place, and its amount, events and runs."""
        if len(self.nodes) >= MOST_NODES:
            raise ValueError(f"It has more than {MOST_NODES:,} different call stacks.")
        return [(n.parent.index, *n.place, *own) for n, own in zip(self.nodes, values)][1:]
