"""An ONNX file: its nodes, and the other files that hold its weights."""

import functools
import importlib.machinery
import importlib.util
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bot.results.profile import Graph, SourceNode

HOLDERS = {f"{kind}Proto" for kind in ("Graph", "Function", "Node", "Attribute", "SparseTensor")}
"""The messages within which nodes and tensors can lie."""


def graph(file: Path) -> Graph:
    """The runtime's own format, .ort, gives no nodes."""
    if not (model := _parse(file)):
        return Graph([], None)
    nodes = [
        SourceNode(
            os.fsdecode(node.name),  # text that is not UTF-8 comes as bytes
            node.op_type,
            list(node.input),
            list(node.output),
        )
        for node in _find(model, "NodeProto")
    ]
    opsets = {opset.domain or "ai.onnx": opset.version for opset in model.opset_import}
    return Graph(nodes, opsets.get("ai.onnx"))


def weight_files(file: Path) -> tuple[str, ...] | None:
    """Relative to the model's folder. None if the file is broken."""
    return _weight_files(file, file.stat().st_mtime_ns)


def mapped(file: Path) -> mmap.mmap:
    with file.open("rb") as content:
        return mmap.mmap(content.fileno(), 0, access=mmap.ACCESS_READ)


@functools.cache
def _weight_files(file: Path, _written: int) -> tuple[str, ...] | None:
    if (model := _parse(file)) is None:
        return None
    entries = (entry for tensor in _find(model, "TensorProto") for entry in tensor.external_data)
    names = (os.fsdecode(entry.value) for entry in entries if entry.key == "location")
    return tuple(sorted({os.path.normpath(name) for name in names if name.isprintable()}))


def _parse(file: Path) -> Any:
    """None if it is broken."""
    from google.protobuf.message import DecodeError  # 20 ms that a command benchmark does not need

    with mapped(file) as content, memoryview(b"" if content[4:8] == b"ORTM" else content) as view:
        try:
            return _messages().ModelProto.FromString(view)
        except DecodeError:
            return None


def _find(message: Any, kind: str) -> Iterator[Any]:
    for field, value in message.ListFields():
        if field.message_type and (name := field.message_type.name) in (kind, *HOLDERS):
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from [child] if name == kind else ()
                yield from _find(child, kind) if name in HOLDERS else ()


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
