"""Weights that became inputs of the graph, so that the runtime can no longer prepare them."""

from collections.abc import Callable

from bot.explain.fusions import family
from bot.results.profile import Graph, Node


def affected(base: Graph, head: Graph) -> tuple[str, Callable[[Node], bool]] | None:
    """One such weight, and whether a node of the head takes one, or what is made of those alone."""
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
    # A node that the runtime has named can be known only by its type.
    return (
        min(fed),
        lambda node: (
            node.name in names or (node.name not in others and family(node.op_type) in types)
        ),
    )
