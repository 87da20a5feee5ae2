"""What a model's own file adds to its profile."""

import re
from collections import Counter
from dataclasses import replace

from bot.explain.fusions import family
from bot.results.profile import Graph, Node, Profile, SourceNode

RANDOM = re.compile(r"Random|Multinomial|Bernoulli|Sampling")
# The optimiser names a node after one that it replaces, or after the tensor that it writes.
DECORATION = re.compile(r"^fused |(/\w+(Fusion|Transformer)/?|(_bn|_mul)?_nchwc|_token_\d+)+$")
LONGEST_FUSION = 4


def has_random_nodes(graph: Graph) -> bool:
    """A Dropout does nothing unless its third input puts it in training mode."""
    return any(
        RANDOM.match(node.op_type) or (node.op_type == "Dropout" and any(node.inputs[2:]))
        for node in graph.nodes
    )


def annotate(profile: Profile, graph: Graph) -> Profile:
    names = {node.name for node in graph.nodes}
    writers = {tensor: node for node in graph.nodes for tensor in node.outputs}
    nodes = [
        node if node.name in names else replace(node, name=_own_name(node, names, writers))
        for node in profile.nodes
    ]
    written = Counter(node.op_type for node in graph.nodes)
    ran = Counter(node.op_type for node in nodes)
    return replace(profile, nodes=nodes, graph=graph, absorbed=written - ran)


def _own_name(node: Node, names: set[str], writers: dict[str, SourceNode]) -> str:
    stem = DECORATION.sub("", node.name)
    writer = writers.get(stem)
    for _ in range(LONGEST_FUSION):  # from an activation, back to the Conv that took it in
        if not writer or not writer.inputs:
            break
        if family(writer.op_type) == family(node.op_type):
            return writer.name or node.name
        writer = writers.get(writer.inputs[0])
    return stem if stem and stem in names else node.name
