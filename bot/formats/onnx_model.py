"""An ONNX file: its nodes, its inputs, and the other files that hold its weights."""

import functools
import importlib.machinery
import importlib.util
import mmap
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.results.profile import Graph, SourceNode

HOLDERS = {f"{kind}Proto" for kind in ("Graph", "Function", "Node", "Attribute", "SparseTensor")}
"""The messages within which nodes and tensors can lie."""
DRAWING = {
    *("RandomUniform", "RandomUniformLike", "RandomNormal", "RandomNormalLike"),
    *("Multinomial", "Bernoulli"),
}


@dataclass(frozen=True)
class Outline:
    weights: tuple[str, ...]
    """The external files, relative to the model's folder."""
    inputs: dict[str, list[int | str | None]]
    outputs: list[str]
    draws: bool
    """Whether it has a random operator that takes a seed."""


def outline(file: Path) -> Outline | None:
    """None if the file is broken."""
    return _outline(file, file.stat().st_mtime_ns)


@functools.cache
def _outline(file: Path, _written: int) -> Outline | None:
    if (model := parse(file)) is None:
        return None
    entries = (entry for tensor in find(model, "TensorProto") for entry in tensor.external_data)
    names = (os.fsdecode(entry.value) for entry in entries if entry.key == "location")
    shapes = {item.name: item.type.tensor_type.shape.dim for item in model.graph.input}
    return Outline(
        tuple(sorted({os.path.normpath(name) for name in names if name.isprintable()})),
        {name: [a.dim_value or a.dim_param or None for a in axes] for name, axes in shapes.items()},
        [item.name for item in model.graph.output],
        any(node.op_type in DRAWING for node in find(model, "NodeProto")),
    )


def graph(file: Path) -> Graph:
    if not (model := parse(file)):
        return Graph([], None)
    nodes = [
        # A name that is not UTF-8 comes as bytes.
        SourceNode(os.fsdecode(node.name), node.op_type, list(node.input), list(node.output))
        for node in find(model, "NodeProto")
    ]
    inputs = frozenset(item.name for item in model.graph.input)
    weights = frozenset(item.name for item in model.graph.initializer)
    inputs -= weights if model.ir_version < 4 else frozenset()  # which had to list them
    return Graph(nodes, opset(model), inputs, weights - inputs)


def opset(model: Any) -> int | None:
    return next((o.version for o in model.opset_import if o.domain in ("", "ai.onnx")), None)


def parse(file: Path) -> Any:
    """None if it is broken. The runtime's own format, .ort, gives an empty model."""
    from google.protobuf.message import DecodeError  # 20 ms that a command benchmark does not need

    with mapped(file) as content, memoryview(b"" if content[4:8] == b"ORTM" else content) as view:
        try:
            return _messages().ModelProto.FromString(view)
        except DecodeError:
            return None


def mapped(file: Path) -> mmap.mmap:
    with file.open("rb") as content:
        return mmap.mmap(content.fileno(), 0, access=mmap.ACCESS_READ)


def find(message: Any, kind: str) -> Iterator[Any]:
    """Every message of that kind within it, to any depth."""
    for field, value in message.ListFields():
        if field.message_type and (name := field.message_type.name) in (kind, *HOLDERS):
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from [child] if name == kind else ()
                yield from find(child, kind) if name in HOLDERS else ()


@functools.cache
def _messages() -> Any:
    """onnx's generated classes alone: its package takes a fifth of a second to import."""
    package = importlib.util.find_spec("onnx")
    assert package
    spec = importlib.machinery.PathFinder.find_spec(
        "onnx.onnx_ml_pb2", package.submodule_search_locations
    )
    assert spec and spec.loader
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module
