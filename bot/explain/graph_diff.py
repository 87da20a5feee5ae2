"""How the optimised graph of the head differs from that of the base."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from bot.explain import fed_weights
from bot.explain.fusions import FUSIONS, INTO_CONV, Fusion, family
from bot.explain.node_matching import match
from bot.explain.placement import CPUS
from bot.results.explanation import Kind
from bot.results.profile import Node, Profile

COPIES = ("MemcpyToHost", "MemcpyFromHost", "CopyMemGeneric")
LAYOUTS = ("ReorderInput", "ReorderOutput")
"""The runtime puts these around any node that cannot work on its own layout for Conv."""
FLOATS = {"float16", "bfloat16", "float", "double"}
MORE_RUNS = 1.02
REACH = 25
"""How many nodes may run between two parts of what was one fused node."""


@dataclass(frozen=True)
class Difference:
    """One node on both sides, or on one. SLOWER is the kind of a node that looks the same."""

    node: Node
    """The head's, or the base's where the head has none."""
    base: Node | None
    head: Node | None
    kind: Kind
    before: str = ""
    after: str = ""

    @property
    def only_serves(self) -> bool:
        """Whether it converts or copies a tensor only because other nodes changed."""
        is_forced = self.kind in (Kind.DATA_TYPE, Kind.PLACEMENT)
        return not self.base and self.node.op_type in (*LAYOUTS, *("Cast", *COPIES) * is_forced)

    @property
    def topic(self) -> tuple[Kind, str]:
        """What the differences of one cause have in common."""
        topics = {Kind.FUSION: family(self.before), Kind.SLOWER: self.node.op_type}
        return self.kind, topics.get(self.kind, "")


def compare(base: Profile, head: Profile) -> list[Difference]:
    found = [_difference(*twins) for twins in match(base.nodes, head.nodes)]
    found = _with_placement(found)
    found = _with_fusions(found, list(_lost_fusions(found, base, head)))
    if retyped := next((each for each in found if each.kind is Kind.DATA_TYPE), None):
        casts = {i for i, each in enumerate(found) if _is_new(each) and each.node.op_type == "Cast"}
        found = _marked(found, casts, retyped.kind, retyped.before, retyped.after)
    if base.graph and head.graph and (fed := fed_weights.affected(base.graph, head.graph)):
        found = _with_fed_weights(found, *fed)
    return found


def opsets(base: Profile, head: Profile) -> tuple[int, int] | None:
    """Where both are known, and differ."""
    before, after = (side.graph.opset if side.graph else None for side in (base, head))
    return (before, after) if before and after and before != after else None


def _difference(base: Node | None, head: Node | None) -> Difference:
    node = head or base
    assert node
    return Difference(node, base, head, *_how(base, head))


def _how(base: Node | None, head: Node | None) -> tuple[Kind, str, str]:
    if not base or not head:
        # Part of a branch that the base did not take.
        return Kind.RUNS if head and head.runs < 1 / MORE_RUNS else Kind.NEW, "", ""
    if head.provider in CPUS and base.provider not in CPUS:
        return Kind.PLACEMENT, base.provider, head.provider
    if base.op_type != head.op_type:
        # The runtime has fewer fusions for some types, so that the type is the cause.
        was, now = (node.inputs[0][0] if node.inputs else "" for node in (base, head))
        is_retyped = was != now and {was, now} <= FLOATS
        return (Kind.DATA_TYPE, was, now) if is_retyped else (Kind.NEW, "", "")
    # Weights that the runtime has packed are not listed, and which those are varies.
    listed = len(base.inputs) if len(base.inputs) == len(head.inputs) else 1
    inputs = list(zip(base.inputs[:listed], head.inputs[:listed], strict=False))
    tensors = [*inputs[:1], *zip(base.outputs, head.outputs, strict=False), *inputs[1:]]
    for kind, part in ((Kind.DATA_TYPE, 0), (Kind.SHAPE, 1)):
        for before, after in tensors:
            if before[part] != after[part]:
                return kind, _shown(before[part]), _shown(after[part])
    if head.runs > base.runs * MORE_RUNS:
        return Kind.RUNS, f"{base.runs:.3g}", f"{head.runs:.3g}"
    if base.provider != head.provider:
        return Kind.BACKEND, base.provider, head.provider
    return Kind.SLOWER, "", ""


def _shown(part: object) -> str:
    return str(list(part) if isinstance(part, tuple) else part)


def _is_new(difference: Difference) -> bool:
    return difference.kind is Kind.NEW and not difference.base


def _with_placement(found: list[Difference]) -> list[Difference]:
    """A node with no twin has left the device too, if there are new copies to reach it."""
    new = {index: each.node for index, each in enumerate(found) if _is_new(each)}
    copies = {index for index, node in new.items() if node.op_type in COPIES}
    on_cpu = {index for index, node in new.items() if node.provider in CPUS}
    device = next((e.base.provider for e in found if e.base and e.base.on_device), None)
    has_moved = any(each.kind is Kind.PLACEMENT for each in found)
    if not (device and copies and (on_cpu or has_moved)):
        return found
    return _marked(found, copies | on_cpu, Kind.PLACEMENT, device, "CPU")


def _with_fed_weights(
    found: list[Difference], weight: str, is_affected: Callable[[Node, bool], bool]
) -> list[Difference]:
    """Fusions and layouts need constant weights too, so their loss has the same cause."""
    places = {
        index
        for index, each in enumerate(found)
        if each.kind is Kind.FUSION
        or each.node.op_type in LAYOUTS
        or is_affected(each.node, not each.base)
    }
    return _marked(found, places, Kind.WEIGHTS, weight)


def _lost_fusions(
    found: list[Difference], base: Profile, head: Profile
) -> Iterator[tuple[Fusion, str, set[int]]]:
    """Each that may be lost, with its name and the places of the nodes that had it."""
    for fusion in FUSIONS:
        gone = {
            index: each.base.op_type
            for index, each in enumerate(found)
            if each.kind is Kind.NEW
            and (each.base and each.base.op_type in fusion.fused)
            and not (each.head and each.head.op_type in fusion.fused)
        }
        if gone:
            yield fusion, next(iter(gone.values())), set(gone)
    if any(node.op_type == "Conv" for node in base.nodes):
        for op_type in sorted(INTO_CONV & set(base.absorbed - head.absorbed)):
            yield Fusion(set(), {op_type}, {op_type, "Add"}, Kind.FUSION), f"Conv+{op_type}", set()


def _with_fusions(
    found: list[Difference], candidates: list[tuple[Fusion, str, set[int]]]
) -> list[Difference]:
    """A common operator such as Add goes to the fusion whose sign ran nearest to it."""
    new = {index: each.node.op_type for index, each in enumerate(found) if _is_new(each)}
    signs: dict[int, tuple[Fusion, str]] = {}
    for fusion, name, gone in candidates:
        gone = {index for index in gone if found[index].kind is Kind.NEW}
        seen = [
            index
            for index in new.keys() | gone
            if found[index].head and found[index].node.op_type in fusion.signs
        ]
        if seen and (gone or not fusion.fused):
            found = _marked(found, gone, fusion.kind, name)
            signs = dict.fromkeys(seen, (fusion, name)) | signs
    for index, op_type in new.items():
        for near in sorted(range(index - REACH, index + REACH), key=lambda at: abs(at - index)):
            if near in signs and op_type in signs[near][0].parts:
                fusion, name = signs[near]
                found[index] = replace(found[index], kind=fusion.kind, before=name)
                break
    return found


def _marked(
    found: list[Difference], places: set[int], kind: Kind, before: str, after: str = ""
) -> list[Difference]:
    return [
        replace(each, kind=kind, before=before, after=after) if index in places else each
        for index, each in enumerate(found)
    ]
