"""What a session does besides taking time: its profile, its outputs, and where its nodes run."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from .. import value_file
from ..counterparts import counterparts
from . import binding, tensors
from .providers import CPU
from .tensors import Tensors


def configure(options: Any, job: dict[str, Any]) -> None:
    if "profile" in job:
        options.enable_profiling = True
        options.profile_file_prefix = job["profile"]
    if job["provider"] != CPU:
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")


def inspect(
    session: Any, feed: Tensors, exchange: str | None = None, keeps: bool = False
) -> dict[str, Any]:
    """End the profile or, given the folder `exchange`, describe one more call.

    The first side leaves its tensors there. The second runs on those inputs, and compares.
    With `keeps`, it leaves its outputs there too.
    """
    if exchange is None:
        return {"path": session.end_profiling()}
    whole, feed = feed, {name: each for name, each in feed.items() if hasattr(each, "shape")}
    if not os.path.exists(file := os.path.join(exchange, "call")):
        outputs, outlines = _run(session, whole)
        value_file.save(file, {"feed": feed, "outputs": outputs, "outlines": outlines})
        return _described(session, feed, outputs)

    their_feed, theirs, their_outlines = value_file.load(file).values()
    # Generated inputs depend on their name and type, which the change may have altered.
    borrowed = {
        name: their_feed[other].astype(feed[name].dtype, copy=False)
        for name, other in counterparts(feed, their_feed).items()
        if tensors.can_lend(their_feed[other], feed[name])
    }
    # One side may have further inputs. If both have, it is unknown which stands for which.
    is_same_call = len(borrowed) == min(len(feed), len(their_feed))
    outputs, outlines = _run(session, {**whole, **borrowed})
    if keeps and is_same_call:
        value_file.save(os.path.join(exchange, "second"), outputs)
    gaps = {
        name: tensors.gap(outputs[name], theirs[other])
        if outlines[name] == their_outlines[other]
        else np.inf
        for name, other in counterparts(outputs, theirs).items()
        if is_same_call and tensors.are_alike(outputs[name], theirs[other])
    }
    return {**_described(session, feed, outputs), "gaps": gaps}


def inspect_all(
    calls: dict[str, tuple[Any, Tensors]], exchange: str, keeps: bool = False
) -> dict[str, Any]:
    """As one call, in which each name starts with the label of its own."""
    whole: dict[str, Any] = {"inputs": [], "outputs": [], "gaps": {}}
    for label, (session, feed) in calls.items():
        os.makedirs(folder := os.path.join(exchange, label), exist_ok=True)
        found, start = inspect(session, feed, folder, keeps), f"{label}/" if label else ""
        for part in ("inputs", "outputs"):
            whole[part] += [each | {"name": start + each["name"]} for each in found[part]]
        whole["gaps"] |= {start + name: gap for name, gap in found.get("gaps", {}).items()}
    placed = list(map(placement, dict.fromkeys(session for session, _ in calls.values())))
    nodes = None if None in placed else [node for own in placed for node in own or ()]
    return whole | {"nodes": nodes}


def _run(session: Any, feed: Tensors) -> tuple[Tensors, dict[str, str]]:
    """Each output's values, and its outline."""
    results = binding.outputs(session, feed).items()
    return (
        {name: _array(result) for name, result in results},
        {name: _outline(result) for name, result in results},
    )


def _outline(result: Any) -> str:
    """What one row of values leaves out: the keys of maps, and the shapes within a sequence."""
    if isinstance(result, list):
        return str([list(item) if isinstance(item, dict) else item.shape for item in result])
    return str(list(result)) if isinstance(result, dict) else ""


def _array(result: Any) -> Any:
    """Sequences and maps become one row of all their values."""
    if isinstance(result, dict):
        result = np.array(list(result.values()))
    if isinstance(result, np.ndarray):
        return result
    return np.concatenate([_array(item).ravel() for item in result]) if result else np.empty(0)


def _described(session: Any, feed: Tensors, outputs: Tensors) -> dict[str, Any]:
    def summaries(declared: list[Any], found: Tensors) -> list[dict[str, Any]]:
        return [
            {"name": item.name, "type": _short(item.type), **tensors.summary(found[item.name])}
            | {"axes": [axis if isinstance(axis, int) else None for axis in item.shape]}
            for item in declared
            if item.name in found
        ]

    return {
        "inputs": summaries(session.get_inputs(), feed),
        "outputs": summaries(session.get_outputs(), outputs),
        "nodes": placement(session),
    }


def _short(onnx_type: str) -> str:
    return onnx_type[len("tensor(") : -1] if onnx_type.startswith("tensor(") else onnx_type


def placement(session: Any) -> list[dict[str, str]] | None:
    if session.get_providers() == [CPU]:
        return []
    if not hasattr(session, "get_provider_graph_assignment_info"):  # new in 1.24
        return None
    return [
        {"name": node.name, "op_type": node.op_type, "provider": subgraph.ep_name}
        for subgraph in session.get_provider_graph_assignment_info()
        for node in subgraph.get_nodes()
    ]
