"""The nodes whose work a change touched."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.formats.onnx_work import Work, tasks
from bot.results.grouping import grouped

ENOUGH_TRIPS = 4
"""So many show the cost of a loop's body, where an input counts them."""


@dataclass(frozen=True, eq=False)
class Change:
    node: Work
    neighbours: Sequence[Work]
    """All of its graph or body."""
    controls: tuple[Work, ...]
    """The If and Loop nodes around it, and those that they replace."""
    is_required: bool = True
    """If not, the node itself is as it was, and something around it changed."""

    def runs(self, profile: Mapping[str, float]) -> float:
        """On data that is not empty. The runtime may have replaced the node by others."""
        if self.node.name in profile:
            return profile[self.node.name]
        return max(profile.get(each.name, 0) for each in self.neighbours)

    def is_shown_by(self, profile: Mapping[str, float]) -> bool:
        is_counted = any(each.op_type == "Loop" and each.control.inputs for each in self.controls)
        return self.runs(profile) > (ENOUGH_TRIPS - 1 if is_counted else 0)


def changes(
    base: Sequence[Work], head: Sequence[Work], controls: tuple[Work, ...] = (), all_: bool = False
) -> Iterator[Change]:
    """With `all_`, the way into this body changed, so it is worth timing in any case."""
    old = Counter(node.task for node in base if not node.is_trivial)
    working = [node for node in head if not node.is_trivial]
    # Where a task has become more frequent, the last ones are taken for the new.
    for task, nodes in grouped((node.task, node) for node in working).items():
        yield from (Change(node, head, controls) for node in nodes[old[task] :])
    if controls and (all_ or {node.origin for node in head} - {node.origin for node in base}):
        yield from (Change(node, head, controls, is_required=False) for node in head[:1])
    for before, after in _matched(base, head):
        around = (*controls, after, *([before] if before else []))
        is_steered_anew = bool(before and before.task != after.task)
        for name, body in after.bodies.items():
            earlier = before.bodies.get(name, []) if before else []
            if before and is_steered_anew:  # a condition that is turned round swaps the bodies
                alike = (each for each in before.bodies.values() if tasks(each) == tasks(body))
                earlier = next(alike, earlier)
            yield from changes(earlier, body, around, all_ or is_steered_anew)


def _matched(base: Sequence[Work], head: Sequence[Work]) -> Iterator[tuple[Work | None, Work]]:
    """The nodes with bodies: first those that are alike throughout, then the rest in order."""
    old, new = ([node for node in side if node.bodies] for side in (base, head))
    for key in (Work.whole_task, lambda node: node.task, lambda node: node.op_type):
        waiting, unmatched = grouped((key(node), node) for node in old), []
        for node in new:
            if alike := waiting[key(node)]:
                yield alike.pop(0), node
            else:
                unmatched.append(node)
        old, new = [node for alike in waiting.values() for node in alike], unmatched
    yield from ((None, node) for node in new)
