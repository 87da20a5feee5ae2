"""ONNX Runtime's profiler trace, read one event at a time.

Events are written as they end: a body's nodes before their If or Loop, and a call's nodes before
its `model_run`. A GPU's kernels follow the node that launched them.
"""

import json
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from bot.formats.onnx_work import FILTERS
from bot.results.profile import Node, Profile, Tensor

START = re.compile(r'\s*\[\s*\{.*?"cat"\s*:\s*"(Session|Node)"', re.DOTALL)
MOST_BYTES = 4_000_000_000
MOST_NODES, MOST_TIMES = 100_000, 10_000_000
LONGEST_EVENT = 1_000_000
NODE_SUFFIX = "_kernel_time"
MICROSECOND = 1e-6
ASYNCHRONOUS = re.compile(r"CUDA|Tensorrt|NvTensorRT|ROCM|MIGraphX|Dml|WebGpu|Js|CANN")
# What TensorRT or OpenVINO compiles is one node, whose type is a name that changes with the model.
COMPILED, SUBGRAPH = re.compile(r"[A-Za-z]+ExecutionProvider_"), "Subgraph"
SUMMING = ("Reduce", "MatMul", "Gemm", "Einsum", "Global")
"""These give something even for an input that is empty."""
SEPARATOR = re.compile(r"[\s,\[]*")


@dataclass
class _Tally:
    """What has been read about one node."""

    args: dict[str, Any]
    runs: int = 0
    latest_runs: int = 0
    """Those in the last call that it ran in, which the profiler may have cut off."""
    host: "array[float]" = field(default_factory=lambda: array("d"))
    kernels: "array[float]" = field(default_factory=lambda: array("d"))

    def runs_in(self, calls: int) -> int:
        return self.runs - self.latest_runs * (len(self.host) > calls)


def read(name: str, text: TextIO) -> Profile:
    calls = array("d")
    tallies: dict[tuple[str, str, str], _Tally] = {}
    # For each thread, the start and length of the nodes that no other is yet known to enclose.
    ended: dict[int | None, array[float]] = defaultdict(lambda: array("d"))
    latest = None
    for event in _events(text):
        category, label = event.get("cat"), event.get("name", "")
        if category == "Node" and label.endswith(NODE_SUFFIX):
            args = event["args"]
            key = label.removesuffix(NODE_SUFFIX), str(args["op_name"]), args.get("node_index")
            latest = tallies.get(key) or tallies.setdefault(key, _Tally(_essentials(args)))
            latest.runs += 1
            latest.latest_runs = latest.latest_runs * (len(latest.host) > len(calls)) + 1
            _add(latest.host, len(calls), _own_time(event, ended[event.get("tid")]))
        elif category == "Kernel" and latest:
            _add(latest.kernels, len(calls), event["dur"])
        elif label == "model_run":
            calls.append(event["dur"] * MICROSECOND)
            ended.clear()
            latest = None  # what follows are the copies of the call's inputs and outputs
        if len(tallies) > MOST_NODES or len(tallies) * len(calls) > MOST_TIMES:
            raise ValueError(
                f"it is past the limit of {MOST_NODES:,} nodes or {MOST_TIMES:,} nodes times calls"
            )
    has_kernels = any(tally.kernels for tally in tallies.values())
    nodes = [
        Node(
            label,
            SUBGRAPH if COMPILED.match(label) else op_type,
            runs=tally.runs_in(len(calls)) / max(len(calls), 1),
            host=_resized(tally.host, len(calls)),
            kernels=_resized(tally.kernels, len(calls)) if has_kernels else None,
            **tally.args,
        )
        for (label, op_type, _), tally in tallies.items()
    ]
    return Profile(name, calls, nodes)


def node_runs(text: TextIO) -> dict[str, float]:
    """By name: the most times that a node ran in one call, on tensors that were not empty."""
    most: dict[str, float] = {}
    runs = Counter[str]()
    for event in _events(text):
        if (label := event.get("name", "")).endswith(NODE_SUFFIX):
            name = label.removesuffix(NODE_SUFFIX)
            runs[name] += not _is_idle(event["args"])
            most[name] = max(most.get(name, 0), runs[name])
        elif label == "model_run":
            runs.clear()
    return most


def loading(text: TextIO) -> tuple[float, float]:
    """The seconds of reading the model, and of making a session of it."""
    times = {e["name"]: e["dur"] * MICROSECOND for e in _events(text) if e["cat"] == "Session"}
    return times.get("model_loading_uri", 0.0), times.get("session_initialization", 0.0)


def _is_idle(args: dict[str, Any]) -> bool:
    inputs, outputs = (_tensors(args.get(f"{end}_type_shape", [])) for end in ("input", "output"))
    if args["op_name"] in FILTERS:  # finding nothing is work too
        outputs = inputs[:1]
    sums_nothing = args["op_name"].startswith(SUMMING) and any(0 in s for _, s in inputs[:1])
    return sums_nothing or (bool(outputs) and all(0 in shape for _, shape in outputs))


def _events(text: TextIO) -> Iterator[dict[str, Any]]:
    decode = json.JSONDecoder(strict=False).raw_decode
    buffer, position = "", 0
    while True:
        if len(buffer) - position < LONGEST_EVENT and (more := text.read(2 * LONGEST_EVENT)):
            buffer, position = buffer[position:] + more, 0
        gap = SEPARATOR.match(buffer, position)
        position = gap.end() if gap else position
        if buffer.startswith("]", position):
            return
        try:
            event, position = decode(buffer, position)
        except json.JSONDecodeError:
            raise ValueError(f"it breaks off at {buffer[position : position + 60]!r}") from None
        yield event


def _own_time(event: dict[str, Any], ended: "array[float]") -> float:
    """Less its body from first node to last, as the gaps between those are the profiler's."""
    start, body = event["ts"], 0.0
    end = sum(ended[-2:])
    while ended and ended[-2] >= start:
        body = end - ended[-2]
        del ended[-2:]
    ended.extend((start, event["dur"]))
    return float(event["dur"] - min(max(body, 0), max(event["dur"], 0)))


def _essentials(args: dict[str, Any]) -> dict[str, Any]:
    provider = str(args.get("provider", "")).removesuffix("ExecutionProvider")
    return {
        "provider": provider,
        "on_device": bool(ASYNCHRONOUS.match(provider)),
        "inputs": _tensors(args.get("input_type_shape", [])),
        "outputs": _tensors(args.get("output_type_shape", [])),
    }


def _tensors(listed: list[dict[str, list[int]]]) -> tuple[Tensor, ...]:
    return tuple((kind, tuple(map(int, shape))) for one in listed for kind, shape in one.items())


def _add(times: "array[float]", call: int, microseconds: float) -> None:
    times.extend([0.0] * (call + 1 - len(times)))
    times[call] += microseconds * MICROSECOND


def _resized(times: "array[float]", calls: int) -> "array[float]":
    """Zeros for the calls in which a node did not run, and nothing of one that was cut off."""
    return times[:calls] + array("d", [0.0] * (calls - len(times)))
