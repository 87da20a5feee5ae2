"""Weights that became inputs of the graph, so that the runtime can no longer prepare them."""

from collections import Counter
from collections.abc import Callable

from bot.explain.fusions import family
from bot.results.profile import Graph, Node


def affected(base: Graph, head: Graph) -> tuple[str, Callable[[Node, bool], bool]] | None:
    """One such weight, and whether a node takes one, or what is made of those alone.

    A node that the base did not run counts only if the base's file had as many of its type.
    """
    if not (fed := base.constants & head.inputs):
        return None
    unfolded, constants, takers = set(fed), set(head.constants), []
    for node in head.nodes:
        inputs = set(filter(None, node.inputs))
        if not unfolded.isdisjoint(inputs):
            takers.append(node)
        if all(name in unfolded or name in constants for name in inputs):
            (constants if unfolded.isdisjoint(inputs) else unfolded).update(node.outputs)
    names, types = {node.name for node in takers}, {family(node.op_type) for node in takers}
    others = {node.name for node in head.nodes} - names
    before, after = (Counter(family(node.op_type) for node in side.nodes) for side in (base, head))

    def is_affected(node: Node, is_new: bool) -> bool:
        if is_new and after[kind := family(node.op_type)] > before[kind]:
            return False
        # A node that the runtime has named can be known only by its type.
        return node.name in names or (node.name not in others and family(node.op_type) in types)

    return min(fed), is_affected
