"""What each node of an ONNX graph has to do, whatever its name and the values of its weights."""

import array
import math
from collections import ChainMap, Counter
from collections.abc import Hashable, Iterable, MutableMapping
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
    *("ReduceProd", *RELABELLING - {"If"}),
}
SIZED_BY_FLOATS = {"Resize", "Upsample", "Range", "NonMaxSuppression"}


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


@dataclass(frozen=True, eq=False)
class Work:
    """A node."""

    name: str
    op_type: str
    task: Hashable
    """Equal for nodes that do the same, leaving aside their bodies."""
    is_trivial: bool
    control: Tensor
    """Of an If or a Loop: its condition and its count of trips."""
    bodies: dict[str, list["Work"]]

    def whole_task(self) -> Hashable:
        return self.task, *(_tasks(self.bodies[name]) for name in sorted(self.bodies))


def of_model(model: Any) -> list[Work]:
    tensors = {}
    for item in model.graph.input:
        declared = item.type.tensor_type
        if declared.elem_type in (BOOL, *INTEGERS) and len(declared.shape.dim) <= 1:
            tensors[item.name] = Tensor(item.name, is_small=True, inputs=frozenset([item.name]))
    functions = {each.name: _tasks(_of_nodes(each.node, {}, {})) for each in model.functions}
    return _of_graph(model.graph, tensors, functions)


def _of_graph(graph: Any, outer: MutableMapping[str, Tensor], functions: Any) -> list[Work]:
    own = {tensor.name: _constant(tensor) for tensor in graph.initializer}
    return _of_nodes(graph.node, ChainMap(own, outer), functions)


def _of_nodes(
    nodes: Iterable[Any], tensors: MutableMapping[str, Tensor], functions: Any
) -> list[Work]:
    found = []
    for node in nodes:
        if node.op_type == "Constant":
            tensors[node.output[0]] = _attribute(node.attribute[0])
            continue
        inputs = [tensors.get(name, Tensor()) for name in node.input]
        is_sized = node.op_type in SIZED_BY_FLOATS
        given = tuple((t.kind, t.numbers if t.is_whole or is_sized else ()) for t in inputs)
        settings = tuple(sorted((a.name, _setting(a)) for a in node.attribute))
        task = node.domain, node.op_type, settings, given, functions.get(node.op_type)
        result = _result(node.op_type, task, inputs)
        bodies = {a.name: _of_graph(a.g, tensors, functions) for a in node.attribute if a.g.node}
        control = _result("Concat", None, inputs[: {"If": 1, "Loop": 2}.get(node.op_type, 0)])
        is_trivial = result.is_small or node.op_type in RELABELLING
        found.append(Work(node.name, node.op_type, task, is_trivial, control, bodies))
        tensors.update(dict.fromkeys(node.output, result))
    return found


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


def _tasks(nodes: list[Work]) -> Hashable:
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
