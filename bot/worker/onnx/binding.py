"""Binds inputs to a session, so that only its call is left to time."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import onnxruntime as ort

from . import bfloat16

CUDA = "CUDAExecutionProvider"
TENSORRT = "TensorrtExecutionProvider"


def bind(session: Any, feed: dict[str, Any], job: dict[str, Any]) -> Callable[[], object]:
    return _on_device(session, feed, job) if job["io_binding"] else _plain(session, feed)


def feeding_back(session: Any, job: dict[str, Any]) -> Callable[[dict[str, Any]], Any]:
    """A call whose outputs can be inputs of the next. With I/O binding they stay on the device."""
    declared = [*session.get_inputs(), *session.get_outputs()]
    halves = {item.name for item in declared if item.type == bfloat16.TYPE}
    if not (job["io_binding"] or halves):
        return functools.partial(session.run, None)
    device, names = _device(job), [item.name for item in session.get_outputs()]

    def call(feed: dict[str, Any]) -> Any:
        binding = session.io_binding()
        plain = (name for name in halves & feed.keys() if not isinstance(feed[name], ort.OrtValue))
        feed = feed | {name: bfloat16.wrap(feed[name]) for name in plain}
        for name, value in feed.items():
            if isinstance(value, ort.OrtValue):
                binding.bind_ortvalue_input(name, value)
            else:
                binding.bind_cpu_input(name, value)
        for name in names:
            binding.bind_output(name, *device)
        session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return binding.get_outputs()

    return call


def outputs(session: Any, feed: dict[str, Any], options: Any = None) -> dict[str, Any]:
    """By name, as arrays, lists and dicts."""
    results = _plain(session, feed)(options)
    found = [bfloat16.unwrap(v) if isinstance(v, ort.OrtValue) else v for v in results]
    return dict(zip((item.name for item in session.get_outputs()), found))


def _device(job: dict[str, Any]) -> tuple[str, int]:
    on_gpu = job["provider"] in (CUDA, TENSORRT)
    return ("cuda", int(job["provider_options"]["device_id"])) if on_gpu else ("cpu", 0)


def _plain(session: Any, feed: dict[str, Any]) -> Callable[..., Any]:
    if any(item.type == bfloat16.TYPE for item in session.get_outputs()):
        return functools.partial(session.run_with_ort_values, None, _wrap_all(session, feed))
    return functools.partial(session.run, None, feed | _wrap_bfloat16(session, feed))


def _wrap_bfloat16(session: Any, feed: dict[str, Any]) -> dict[str, Any]:
    names = [item.name for item in session.get_inputs() if item.type == bfloat16.TYPE]
    return {name: bfloat16.wrap(feed[name]) for name in names}


def _wrap_all(session: Any, feed: dict[str, Any], *device: str | int) -> dict[str, Any]:
    wrapped = _wrap_bfloat16(session, feed)
    others = feed.keys() - wrapped.keys()
    return wrapped | {
        name: ort.OrtValue.ortvalue_from_numpy(feed[name], *device) for name in others
    }


def _on_device(session: Any, feed: dict[str, Any], job: dict[str, Any]) -> Callable[[], object]:
    """With I/O binding, tensors stay on the device between calls."""
    device, binding = _device(job), session.io_binding()
    values = _wrap_all(session, feed, *device)
    for name, value in values.items():
        binding.bind_ortvalue_input(name, value)
    binding.synchronize_inputs()
    names = [output.name for output in session.get_outputs()]

    for name in names:
        binding.bind_output(name, *device)
    # An output's shape may differ from call to call, but a CUDA graph needs fixed addresses.
    has_graph = any(
        "cuda_graph" in key and value.lower() in ("1", "true")
        for key, value in job["provider_options"].items()
    )

    def call() -> object:
        for name in () if has_graph else names:
            binding.bind_output(name, *device)
        session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return values  # keeps the inputs' memory alive

    return call
