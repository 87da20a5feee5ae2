"""Binds inputs to a session, so that only its call is left to time."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime as ort

from . import bfloat16
from .providers import CUDA, TENSORRT, WEBGPU

GRAPH_OPTION = re.compile("cuda_graph|enableGraphCapture")


def bind(session: Any, feed: dict[str, Any], job: dict[str, Any]) -> Callable[[], object]:
    return _Bound(session, feed, job) if _is_bound(session, job) else _plain(session, feed)


def feeding_back(session: Any, job: dict[str, Any]) -> Callable[[dict[str, Any]], Any]:
    """A call whose outputs can be inputs of the next. With I/O binding they stay on the device."""
    declared = [*session.get_inputs(), *session.get_outputs()]
    halves = {item.name for item in declared if item.type == bfloat16.TYPE}
    if not (_is_bound(session, job) or halves):
        return functools.partial(session.run, None)
    wait = _waiter(job)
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
        wait(binding)
        return binding.get_outputs()

    return call


def refuse_capture_of_several_calls(job: dict[str, Any]) -> None:
    if _captures_graph(job) and (job["scenario"] != "single_call" or job["callers"] > 1):
        raise ValueError(
            "A captured graph replays one call, so it cannot go with `generate`, `stream`, "
            "`between` or several callers. Remove that option from `provider_options`."
        )


def outputs(session: Any, feed: dict[str, Any]) -> dict[str, Any]:
    """By name, as arrays, lists and dicts."""
    results = _plain(session, feed)(_uncaptured())
    if len(results) != len(session.get_outputs()):
        raise ValueError("The provider replayed a captured graph, and returned no outputs.")
    found = [bfloat16.unwrap(v) if isinstance(v, ort.OrtValue) else v for v in results]
    return dict(zip((item.name for item in session.get_outputs()), found))


def _device(job: dict[str, Any]) -> tuple[str, int]:
    if job["provider"] == WEBGPU:
        return "webgpu", 0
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


class _Bound:
    """With I/O binding, tensors stay on the device between calls."""

    def __init__(self, session: Any, feed: dict[str, Any], job: dict[str, Any]) -> None:
        self._session, self._device, self._wait = session, _device(job), _waiter(job)
        self._binding, self._inputs = session.io_binding(), _wrap_all(session, feed, *self._device)
        for name, value in self._inputs.items():
            self._binding.bind_ortvalue_input(name, value)
        self._binding.synchronize_inputs()
        self._names = [output.name for output in session.get_outputs()]
        self._run, self._captures_graph = self._first, _captures_graph(job)

    def __call__(self) -> None:
        self._run()
        self._wait(self._binding)

    def _first(self) -> None:
        self._with_new_outputs(_uncaptured())
        for name, value in zip(self._names, list(self._binding.get_outputs())):
            self._binding.bind_ortvalue_output(name, value)
        self._run = self._with_same_outputs

    def _with_same_outputs(self) -> None:
        try:
            self._session.run_with_iobinding(self._binding)
        except Exception:  # as when an output's shape differs from that of the last call
            if self._captures_graph:
                raise
            self._run = self._with_new_outputs
            self._run()

    def _with_new_outputs(self, options: Any = None) -> None:
        for name in self._names:
            self._binding.bind_output(name, *self._device)
        self._session.run_with_iobinding(self._binding, options)


def _uncaptured() -> Any:
    """A captured graph would be replayed on the buffers of the call that it was captured in."""
    options = ort.RunOptions()
    options.add_run_config_entry("gpu_graph_id", "-1")
    return options


def _waiter(job: dict[str, Any]) -> Callable[[Any], object]:
    """WebGPU returns from `synchronize_outputs` at once, but reads a value back in its turn."""
    if job["provider"] != WEBGPU:
        return lambda binding: binding.synchronize_outputs()
    fence = ort.OrtValue.ortvalue_from_numpy(np.zeros(1, np.float32), *_device(job))
    return lambda _: fence.numpy()


def _is_bound(session: Any, job: dict[str, Any]) -> bool:
    """A captured graph needs fixed addresses. Only tensors of numbers can be bound."""
    types = [item.type for item in (*session.get_inputs(), *session.get_outputs())]
    can_bind = all(kind.startswith("tensor(") and kind != "tensor(string)" for kind in types)
    return can_bind and (job["io_binding"] or _captures_graph(job))


def _captures_graph(job: dict[str, Any]) -> bool:
    return any(
        GRAPH_OPTION.search(key) and value.lower() in ("1", "true")
        for key, value in job["provider_options"].items()
    )
