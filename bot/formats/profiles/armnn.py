"""Arm NN's profile: nested events as JSON, often in the middle of a log."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bot import units
from bot.results.profile import Node, Profile

START = re.compile(r'\{\s*"ArmNN"\s*:')
MOST_BYTES = 100_000_000
BACKENDS = {
    "Ref": "CpuRef",
    "Neon": "CpuAcc",
    "Cl": "GpuAcc",
    "GpuFsa": "GpuFsa",
    "EthosN": "EthosNAcc",
}
HOST = "CPU"
"""Where Arm NN does its own work, such as copying and allocating."""
WORKLOAD = re.compile(rf"(?:^|_)({'|'.join(BACKENDS)})([A-Z][^_]*?)(?:Workload|_|$)")
NUMBER = re.compile(r"_#\d+$")

Event = list[tuple[str, Any]]
"""Not a dict, as old versions repeat keys."""


def read(name: str, text: str) -> Profile:
    starts = [found.start() for found in START.finditer(text)]
    if len(starts) > 1:
        raise ValueError(f"it holds {len(starts)} profiles, and each needs a file of its own")
    decoder = json.JSONDecoder(object_pairs_hook=list, strict=False)
    root = _child(decoder.raw_decode(text, starts[0])[0], "ArmNN")
    execute = _child(_child(root, "inference_measurements"), "Execute")
    calls = _times(_child(execute, "Wall clock time"))
    workloads = [(label, event) for label, event in execute if _is_event(event)]
    has_gpu = any(_kind(label)[0].startswith("Gpu") for label, _ in workloads)
    return Profile(name, calls, [_node(*each, len(calls), has_gpu) for each in workloads])


def _node(label: str, event: Event, calls: int, has_gpu: bool) -> Node:
    backend, op_type = _kind(label)
    # A copy's time includes waiting for all that the GPU was given before it.
    if has_gpu and backend == HOST and any(key.startswith("Synchronize buf") for key, _ in event):
        backend = BACKENDS["Cl"]
    timers = [_padded(timer, calls) for timer in _kernel_timers(event)]
    kernels = [sum(times) for times in zip(*timers, strict=True)]
    return Node(
        label,
        op_type,
        backend,
        _padded(_child(event, "Wall clock time"), calls),
        on_device=backend.startswith("Gpu"),
        kernels=kernels if any(kernels) else None,  # some drivers' timers read zero
    )


def _kind(label: str) -> tuple[str, str]:
    if found := WORKLOAD.search(label):
        return BACKENDS[found[1]], found[2]
    backend = "Unknown" if "Workload" in label else HOST
    return backend, NUMBER.sub("", label).removesuffix("_Execute")


def _kernel_timers(event: Event) -> Iterator[Event]:
    for label, child in event:
        if label.startswith("OpenClKernelTimer"):
            yield child
        elif _is_event(child):
            yield from _kernel_timers(child)


def _is_event(value: Any) -> bool:
    return isinstance(value, list) and "raw" not in dict(value)


def _child(event: Event, wanted: str) -> Event:
    found: list[Event] = [child for label, child in event if NUMBER.sub("", label) == wanted]
    if not found:
        raise KeyError(wanted)
    return found[0]


def _times(measurement: Event) -> list[float]:
    fields = dict(measurement)
    unit = units.parse(f"1 {fields['unit']}", units.SECONDS)
    return [value * unit for value in fields["raw"]]


def _padded(measurement: Event, calls: int) -> list[float]:
    """What only the first inference does, such as allocating memory, has only one time."""
    return (_times(measurement) + [0.0] * calls)[:calls]
