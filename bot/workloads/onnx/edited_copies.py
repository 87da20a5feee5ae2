"""Copies of a model, edited so that its nodes can be told apart, or draw known random numbers."""

import functools
import random
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from bot.build.target import Target
from bot.formats import onnx_model
from bot.formats.onnx_work import BOOL
from bot.results.short_hash import digest

FLOAT_ATTRIBUTE, TENSOR_ATTRIBUTE = 1, 4
LARGEST_SEED = 2**24  # it is stored as a float


class Traceable:
    """A model each of whose nodes shows in a profile, under a name of its own."""

    def __init__(self, model: Any, target: Target, folder: Path) -> None:
        self.model, self.target, self._folder = model, target, folder
        if model.functions:
            self.model = _inlined(model)
        self._is_edited = _name_nodes(self.model, not target.files[1:]) or bool(model.functions)

    @functools.cached_property
    def file(self) -> Path:
        if not self._is_edited:
            return self.target.files[0]
        return _write(self.model, self.target, self._folder)


def _inlined(model: Any) -> Any:
    """onnx's inliner alone would drop default attributes, and skip functions of older opsets."""
    from onnx import checker, inliner  # 0.2 s that few models need

    versions = {opset.domain: opset.version for opset in model.opset_import}
    functions = {(each.domain, each.name, each.overload): each for each in model.functions}
    for opset in (opset for each in model.functions for opset in each.opset_import):
        opset.version = versions.get(opset.domain, opset.version)
    for node in list(onnx_model.find(model, "NodeProto")):
        if called := functions.get((node.domain, node.op_type, node.overload)):
            given = {attribute.name for attribute in node.attribute}
            node.attribute.extend(a for a in called.attribute_proto if a.name not in given)
    try:
        return inliner.inline_local_functions(model)
    except (RuntimeError, checker.ValidationError):  # the runtime will say what is wrong with it
        return model


def _name_nodes(model: Any, may_mark: bool) -> bool:
    """Says whether anything changed. A mark is a node that shows in a profile that its body ran."""
    bodies = list(onnx_model.find(model.graph, "GraphProto")) if may_mark else []
    for index, body in enumerate(bodies):
        name = f"laggard_mark_{index}"
        constant = body.node.add(op_type="Constant", name=f"{name}_value", output=[f"{name}_in"])
        value = constant.attribute.add(name="value", type=TENSOR_ATTRIBUTE).t
        value.data_type, value.raw_data = BOOL, b"\0"
        body.node.add(op_type="Not", name=name, input=[f"{name}_in"], output=[name])
    nodes = list(onnx_model.find(model.graph, "NodeProto"))
    uses = Counter(node.name for node in nodes)
    unclear = [node for node in nodes if not node.name or uses[node.name] > 1]
    for node in unclear:  # by what it writes, which a reader can find in the model
        name = node.name or next(iter(node.output), node.op_type)
        uses[name] += 1
        node.name = name if uses[name] == 1 else f"{name} #{uses[name]}"
    return bool(bodies or unclear)


def seeded(target: Target, seed: int, folder: Path) -> Path:
    """The runtime's own seed for a node depends on its place, which any other change moves."""
    model, seen = onnx_model.parse(target.files[0]), Counter[str]()
    for node in onnx_model.find(model, "NodeProto"):
        if node.op_type in onnx_model.DRAWING and all(a.name != "seed" for a in node.attribute):
            seen[node.op_type] += 1
            own = random.Random(f"{seed} {node.op_type} {seen[node.op_type]}")
            node.attribute.add(name="seed", type=FLOAT_ATTRIBUTE, f=own.randrange(LARGEST_SEED))
    return _write(model, target, folder)


def _write(model: Any, target: Target, folder: Path) -> Path:
    """The runtime reads weights only from a model's own folder, and follows no link out of it."""
    copy = folder / f"copy-{digest(str(target.files), 32)}" / target.files[0].name
    if not copy.exists():
        copy.parent.mkdir()
        for file in target.files[1:]:
            place = copy.parent / file.relative_to(target.root)
            if place.resolve().is_relative_to(folder.resolve()):
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, place)
    copy.unlink(missing_ok=True)  # a session may have it mapped
    copy.write_bytes(model.SerializeToString())
    return copy
