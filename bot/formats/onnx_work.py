"""What each node of an ONNX graph has to do, whatever its name and the values of its weights."""

import array
import math
from collections import ChainMap, Counter
from collections.abc import Hashable, Mapping, MutableMapping
from dataclasses import dataclass, replace
from typing import Any

FLOAT, INT32, INT64, BOOL = 1, 6, 7, 9
INTEGERS = {2, 3, 4, 5, INT32, INT64, 12, 13}
SMALL = 16
"""Elements. A constant up to this size may be a shape, a count or a choice, and not a weight."""
RELABELLING = {"Identity", "Squeeze", "Unsqueeze", "Reshape", "Flatten", "Shape", "Size", "If"}
ARITHMETIC = {
    *("Add", "Sub", "Mul", "Div", "Mod", "Neg", "Min", "Max", "Cast", "Gather", "Slice", "Concat"),
    *("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Not", "And", "Or", "Where"),
    *("ReduceProd", "ReduceSum", "ReduceMin", "ReduceMax", *RELABELLING - {"If"}),
}
SIZED_BY_FLOATS = {"Resize", "Upsample", "Range", "NonMaxSuppression"}
FILTERS = {"NonZero", "Compress", "NonMaxSuppression", "Unique"}


@dataclass(frozen=True)
class Tensor:
    """What is known of one without running the model."""

    kind: Hashable = None
    """A constant's type and shape, or for a small value how it is computed."""
    numbers: tuple[float, ...] = ()
    """A small constant's."""
    is_small: bool = False
    is_whole: bool = True
    """Whole numbers count or choose. Others are taken for weights."""
    inputs: frozenset[str] = frozenset()
    """The model's small bool and integer inputs that it depends on."""
    compared: frozenset[float] = frozenset()
    """The constants that those have met on the way."""
    origin: frozenset[int] = frozenset()
    """Hashes of all that may have decided its size."""
    filters: int = 0
    """How often data has decided its size. Work behind a filter may get nothing to do."""


@dataclass(frozen=True, eq=False)
class Work:
    """A node."""

    name: str
    op_type: str
    task: Hashable
    """Equal for nodes that do the same, leaving aside their bodies."""
    origin: int
    """Differs where the same task may be given more data."""
    is_trivial: bool
    control: Tensor
    """Of an If or a Loop: its condition and its count of trips."""
    bodies: dict[str, list["Work"]]

    def whole_task(self) -> Hashable:
        return self.task, *(tasks(self.bodies[name]) for name in sorted(self.bodies))


def of_model(model: Any, renamed: Mapping[str, str], loosely: bool = False) -> list[Work]:
    """`renamed` has the other side's names for inputs. `loosely` is for sides of two opsets."""
    tensors = {}
    for item in model.graph.input:
        declared, name = item.type.tensor_type, renamed.get(item.name, item.name)
        sizes = tuple(axis.dim_value for axis in declared.shape.dim)
        tensors[item.name] = Tensor(origin=frozenset([hash((declared.elem_type, sizes))]))
        if declared.elem_type in (BOOL, *INTEGERS) and 0 < math.prod(sizes[1:]) <= SMALL:
            tensors[item.name] = Tensor(name, is_small=True, inputs=frozenset([name]))
    return _of_graph(model.graph, tensors, loosely)[0]


def _of_graph(
    graph: Any, outer: MutableMapping[str, Tensor], loosely: bool
) -> tuple[list[Work], list[Tensor]]:
    """Its nodes, and its outputs."""
    found = []
    tensors = ChainMap({tensor.name: _constant(tensor) for tensor in graph.initializer}, outer)
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute:
            tensors[node.output[0]] = _attribute(node.attribute[0])
            continue
        inputs = [tensors.get(name, Tensor()) for name in node.input]
        task = _task(node, inputs, loosely)
        result = _result(node.op_type, task, inputs)
        if node.op_type != "Identity":
            origin, filters = _origin(node, task, inputs), _filters(node.op_type, inputs)
            result = replace(result, origin=origin, filters=filters)
        bodies, control = _of_bodies(node, inputs, tensors, loosely)
        is_trivial = result.is_small or node.op_type in RELABELLING
        work = Work(node.name, node.op_type, task, hash(result.origin), is_trivial, control, bodies)
        found.append(work)
        tensors.update(dict.fromkeys(node.output, result))
    return found, [tensors.get(item.name, Tensor()) for item in graph.output]


def _of_bodies(
    node: Any, inputs: list[Tensor], outer: MutableMapping[str, Tensor], loosely: bool
) -> tuple[dict[str, list[Work]], Tensor]:
    """With all that decides how often they run."""
    bodies, control = {}, inputs[: {"If": 1, "Loop": 2}.get(node.op_type, 0)]
    is_loop = node.op_type == "Loop"
    carried = [Tensor("trip", is_small=True), *inputs[1:]] if is_loop else []
    for body in (attribute for attribute in node.attribute if attribute.g.node):
        given = {item.name: tensor for item, tensor in zip(body.g.input, carried, strict=False)}
        bodies[body.name], outputs = _of_graph(body.g, ChainMap(given, outer), loosely)
        control += outputs[:1] if is_loop else []
    return bodies, _result("Concat", None, control)


def _task(node: Any, inputs: list[Tensor], loosely: bool) -> Hashable:
    what = node.domain, node.op_type, max((tensor.filters for tensor in inputs), default=0)
    is_loose = (
        loosely and node.op_type not in ("If", "Loop") and not all(t.is_small for t in inputs)
    )
    if is_loose:  # opsets turn attributes into inputs
        return what, tuple(tensor.kind for tensor in inputs if not tensor.is_small)
    is_sized = node.op_type in SIZED_BY_FLOATS
    given = tuple((t.kind, t.numbers if t.is_whole or is_sized else ()) for t in inputs)
    return what, given, tuple(sorted((a.name, _setting(a)) for a in node.attribute))


def _origin(node: Any, task: Hashable, inputs: list[Tensor]) -> frozenset[int]:
    """A node without settings or constants keeps sizes. A single float may be a loop's step."""
    own = set[int]()
    if node.attribute or any(tensor.kind for tensor in inputs):
        own.add(hash((task, *(t.numbers for t in inputs if len(t.numbers) == 1))))
    return frozenset(own).union(*(tensor.origin for tensor in inputs))


def _filters(op_type: str, inputs: list[Tensor]) -> int:
    is_cut = op_type in ("Slice", "TopK") and not all(tensor.is_small for tensor in inputs[1:])
    return max((tensor.filters for tensor in inputs), default=0) + (is_cut or op_type in FILTERS)


def _result(op_type: str, task: Hashable, inputs: list[Tensor]) -> Tensor:
    if op_type in ("Shape", "Size"):
        return Tensor("shape", is_small=True)
    if op_type == "Identity":  # exporters put one wherever two weights happen to be equal
        return inputs[0]
    is_small = op_type in ARITHMETIC and all(tensor.is_small for tensor in inputs)
    sources = frozenset().union(*(tensor.inputs for tensor in inputs))
    numbers = (n for t in inputs for n in (*t.compared, *t.numbers * is_small)) if sources else ()
    kind = hash(task) if is_small else None
    return Tensor(kind, (), is_small, inputs=sources, compared=frozenset(numbers))


def tasks(nodes: list[Work]) -> Hashable:
    working = (node.whole_task() for node in nodes if node.bodies or not node.is_trivial)
    return frozenset(Counter(working).items())


def _setting(attribute: Any) -> Hashable:
    """Floats are left out, as they tune or weigh. They do not add work."""
    kind = _constant(attribute.t).kind if attribute.HasField("t") else len(attribute.floats)
    return kind, attribute.i, attribute.s, tuple(attribute.ints), tuple(attribute.strings)


def _attribute(value: Any) -> Tensor:
    """The one of a Constant, so that it equals an initializer with the same content."""
    if value.name in ("value_int", "value_ints"):
        numbers, kind = tuple(value.ints) if value.name[-1] == "s" else (value.i,), INT64
    elif value.name in ("value_float", "value_floats"):
        numbers, kind = tuple(value.floats) if value.name[-1] == "s" else (value.f,), FLOAT
    else:
        return _constant(value.t)
    tensor = Tensor((kind, (len(numbers),) * (value.name[-1] == "s")), is_whole=kind == INT64)
    return replace(tensor, numbers=numbers, is_small=True) if len(numbers) <= SMALL else tensor


def _constant(tensor: Any) -> Tensor:
    kind, size = tensor.data_type, math.prod(tensor.dims)
    code = {FLOAT: "f", INT32: "i", INT64: "q", BOOL: "b"}.get(kind)
    if size > SMALL or not code:
        return Tensor((kind, tuple(tensor.dims)))
    listed = (*tensor.float_data, *tensor.int32_data, *tensor.int64_data)
    whole_items = tensor.raw_data[: size * array.array(code).itemsize].ljust(8 * size, b"\0")
    numbers = listed or tuple(array.array(code, whole_items)[:size])
    # Several of 32 bits are the bias of a quantised layer.
    is_whole = kind in (INT64, BOOL) or (kind == INT32 and size == 1)
    return Tensor((kind, tuple(tensor.dims)), numbers, True, is_whole)
