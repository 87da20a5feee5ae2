"""One ONNX Runtime session. Each public method answers one request of the controller."""

from __future__ import annotations

import functools
import gc
import os
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import onnxruntime as ort

from . import inputs, inspection, shapes
from .run_queue import RunQueue

CUDA = "CUDAExecutionProvider"
TENSORRT = "TensorrtExecutionProvider"
OPTIMIZATION = {
    "none": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
    "basic": ort.GraphOptimizationLevel.ORT_ENABLE_BASIC,
    "extended": ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
}
ERRORS_ONLY = 3
LEAST_WAIT = 0.02  # of a call


class Session:
    session: Any
    call: Callable[[], object]
    feed: dict[str, inputs.Tensor]
    queue: RunQueue

    def locate_runtime(self) -> dict[str, Any]:
        return {"folder": os.path.dirname(os.path.realpath(ort.__file__))}

    def load(self, job: dict[str, Any]) -> dict[str, Any]:
        if job["cpus"] and sys.platform == "linux":
            os.sched_setaffinity(0, job["cpus"][:1])
        providers = _providers(job["provider"], job["provider_options"])
        start = time.perf_counter()
        self.session = _open(job, providers)
        load_time = time.perf_counter() - start
        self.queue = RunQueue()
        feed = self.feed = _feed(self.session, job)
        fed = {name: list(tensor.shape) for name, tensor in feed.items()}
        try:
            self.call = _bind(self.session, feed, job)
            gc.disable()
            first_run = self.time(1)["seconds"][0]
        except Exception as error:
            raise ValueError(
                f"The model failed on inputs of the shapes {fed}. Set `dims`, `shapes` or "
                f"`ranges` to what it expects. ONNX Runtime said: {error}"
            ) from error
        return {
            "load_time": load_time,
            "first_run": first_run,
            "shapes": fed,
            # An input of unknown rank declares no axes.
            "axes": {
                item.name: item.shape or [None] * len(fed[item.name])
                for item in self.session.get_inputs()
                if item.name in fed
            },
            "tokens": inputs.count_tokens(fed),
            "providers": self.session.get_providers(),
            "runtime": ort.__version__,
        }

    def time(self, calls: int) -> dict[str, Any]:
        call, clock = self.call, time.perf_counter_ns
        seconds, waits = [], []
        self.queue.longest_wait()
        for _ in range(calls):
            start = clock()
            call()
            elapsed = clock() - start
            wait = self.queue.longest_wait()
            seconds.append(elapsed / 1e9)
            waits.append(wait / 1e9 if wait > elapsed * LEAST_WAIT else 0)
        return {"seconds": seconds, "waits": waits, "ended": (start + elapsed) / 1e9}

    def memory(self) -> dict[str, Any]:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return {"peak": peak if sys.platform == "darwin" else peak * 1024}

    def inspect(self, **request: Any) -> dict[str, Any]:
        return inspection.inspect(self.session, self.feed, **request)


def _providers(provider: str, options: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    available = ort.get_available_providers()
    if provider not in available:
        raise ValueError(
            f"{provider} was asked for, but onnxruntime {ort.__version__} offers only "
            f"{', '.join(available)}. Set `python` to an interpreter whose build has it, "
            "such as onnxruntime-gpu for CUDA and TensorRT."
        )
    if provider in (CUDA, TENSORRT) and hasattr(ort, "preload_dlls"):
        ort.preload_dlls()
    providers = [(provider, options)]
    if provider == TENSORRT:  # the nodes that TensorRT cannot take stay on the same GPU
        providers.append((CUDA, {"device_id": options["device_id"]}))
    return providers


def _open(job: dict[str, Any], providers: list[tuple[str, dict[str, Any]]]) -> Any:
    options = ort.SessionOptions()
    options.log_severity_level = ERRORS_ONLY
    options.intra_op_num_threads = job["threads"]
    options.graph_optimization_level = OPTIMIZATION[job["optimization"]]
    if job["cpus"][1:]:
        # A CPU for each thread, or two wake on one and stall for a tick. Numbered from 1.
        pool = ";".join(str(cpu + 1) for cpu in job["cpus"][1:])
        options.add_session_config_entry("session.intra_op_thread_affinities", pool)
    inspection.configure(options, job)
    try:
        session = ort.InferenceSession(job["model"], options, providers, enable_fallback=False)
    except Exception as error:
        raise ValueError(
            "The model could not be loaded. Check that it is a whole ONNX file that onnxruntime "
            f"{ort.__version__} supports, or export it again. ONNX Runtime said: {error}"
        ) from error
    session.disable_fallback()
    if job["provider"] not in session.get_providers():
        raise ValueError(
            f"{job['provider']} was asked for, but the session runs on "
            f"{', '.join(session.get_providers())}. The log names the library or driver it lacks."
        )
    return session


def _feed(session: Any, job: dict[str, Any]) -> dict[str, inputs.Tensor]:
    wanted = [item for item in session.get_inputs() if not item.type.startswith("optional")]
    signature = {item.name: item.shape for item in wanted}
    shapes.require_axes(signature, job["required_axes"])
    for name in job["required_inputs"]:
        if name not in signature:
            raise ValueError(
                f"`shapes` or `ranges` names the input {name!r}, which the model does not have. "
                f"Its inputs: {', '.join(signature)}."
            )
    resolved = shapes.resolve(signature, job["dims"], job["shapes"], job["hints"])
    length = shapes.sequence_length(signature, resolved)
    return {
        item.name: inputs.generate(
            item.name, item.type, resolved[item.name], job["ranges"].get(item.name), length
        )
        for item in wanted
    }


def _bind(session: Any, feed: dict[str, Any], job: dict[str, Any]) -> Callable[[], object]:
    """The call to time. With I/O binding, tensors stay on the device between calls."""
    if not job["io_binding"]:
        return functools.partial(session.run, None, feed)
    on_gpu = job["provider"] in (CUDA, TENSORRT)
    device = ("cuda", int(job["provider_options"]["device_id"])) if on_gpu else ("cpu", 0)
    binding = session.io_binding()
    values = {name: ort.OrtValue.ortvalue_from_numpy(feed[name], *device) for name in feed}
    for name, value in values.items():
        binding.bind_ortvalue_input(name, value)
    binding.synchronize_inputs()
    outputs = [output.name for output in session.get_outputs()]

    for name in outputs:
        binding.bind_output(name, *device)
    # An output's shape may differ from call to call, but a CUDA graph needs fixed addresses.
    has_graph = any(
        "cuda_graph" in key and value.lower() in ("1", "true")
        for key, value in job["provider_options"].items()
    )

    def call() -> object:
        for name in () if has_graph else outputs:
            binding.bind_output(name, *device)
        session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return values  # keeps the inputs' memory alive

    return call
