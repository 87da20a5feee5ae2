"""ONNX Runtime's profiler trace."""

import bisect
import json
import statistics
from collections import defaultdict
from typing import Any

KERNEL = "_kernel_time"
CONTAINERS = ("If", "Loop", "Scan")


def node_times(trace: bytes, calls: int, mean: bool) -> dict[tuple[str, str], float]:
    """Seconds a call by operator type and node name: the median, or mean, of the last `calls`."""
    events = json.loads(trace)
    starts = sorted(event["ts"] for event in events if event["name"] == "model_run")[-calls:]
    nodes = [e for e in events if e.get("cat") == "Node" and e["name"].endswith(KERNEL)]
    times: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0.0] * len(starts))
    enclosing: list[dict[str, Any]] = []
    for node in sorted(nodes, key=lambda event: (event["ts"], -event["dur"])):
        if (call := bisect.bisect_right(starts, node["ts"]) - 1) < 0:
            continue
        while enclosing and node["ts"] >= enclosing[-1]["ts"] + enclosing[-1]["dur"]:
            enclosing.pop()
        times[_key(node)][call] += node["dur"] / 1e6
        if enclosing:  # a body's time is also in its If or Loop
            times[_key(enclosing[-1])][call] -= node["dur"] / 1e6
        if node["args"]["op_name"] in CONTAINERS:
            enclosing.append(node)
    average = statistics.fmean if mean else statistics.median
    return {key: average(seconds) for key, seconds in times.items()}


def _key(node: dict[str, Any]) -> tuple[str, str]:
    return node["args"]["op_name"], node["name"].removesuffix(KERNEL)
