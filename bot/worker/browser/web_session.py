"""A session of ONNX Runtime Web, with the methods of a native one that the worker needs."""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..onnx.providers import ALLOW_SOFTWARE, WEBGPU
from .chromium import Chromium
from .server import Server

GPU_FLAGS = [
    *("--enable-unsafe-webgpu", "--ignore-gpu-blocklist"),
    "--enable-webgpu-developer-features",  # tells the adapter's name and driver
]
TAKES_SOFTWARE = os.environ.get(ALLOW_SOFTWARE) == "1"
if sys.platform == "linux":  # without a display, only Vulkan reaches a GPU
    GPU_FLAGS += ["--enable-features=Vulkan", "--disable-vulkan-surface"]
    GPU_FLAGS += [] if TAKES_SOFTWARE else ["--use-angle=vulkan"]  # this rules out SwiftShader
ONNX_TYPES = {"float32": "float", "float64": "double"}
GPU_PROVIDERS = (WEBGPU, "JsExecutionProvider")
TICK = 5e-6
"""Of the page's clock. A shorter call may seem to take no time."""
CLOCK_READINGS = 5


class Declared(NamedTuple):
    name: str
    type: str
    shape: list[int | str | None]


class WebSession:
    def __init__(self, job: dict[str, Any]) -> None:
        web = job["browser"]
        self._job, self._server, self._on_gpu = job, Server(), web["backend"] == "webgpu"
        self._fed: object = None
        flags = GPU_FLAGS if self._on_gpu else ["--disable-gpu"]
        self.browser = Chromium(web["program"], os.environ["TMPDIR"], flags)
        request = self._serve()
        self.browser.visit(self._server.url + "index.html")
        if self._on_gpu:  # before loading, which would fail in the runtime's words
            _require_adapter(self.browser.call("adapter"))
        self._clock_offset = min(self._clock_gap() for _ in range(CLOCK_READINGS))
        try:
            self._opened = self.browser.call("open", request)
        except ValueError as error:
            raise ValueError(
                "The model could not be loaded. Check that it is a whole ONNX file that "
                f"onnxruntime-web {web['version']} supports. ONNX Runtime said: {error}"
            ) from error
        if self._opened["threads"] != job["threads"]:
            raise ValueError("This browser cannot run WebAssembly threads. Set threads = 1.")
        self.load_time = self._opened["loadTime"] / 1000
        self.gpus = [_require_adapter(self._opened["adapter"])] if self._on_gpu else []
        self.runtime = f"web {web['version']} in Chromium {self.browser.version}"

    def get_inputs(self) -> list[Declared]:
        return list(map(_declared, self._opened["inputs"]))

    def get_outputs(self) -> list[Declared]:
        return list(map(_declared, self._opened["outputs"]))

    def get_overridable_initializers(self) -> list[Declared]:
        return []

    def get_providers(self) -> list[str]:
        return [self._job["provider"]]

    def run(self, _names: None, feed: dict[str, Any], _options: Any = None) -> list[Any]:
        self._feed(feed)
        return list(map(self._received, self.browser.call("outputs")))

    def end_profiling(self) -> str:
        trace, path = self.browser.call("profile"), f"{self._job['profile']}-{os.getpid()}.json"
        for name in GPU_PROVIDERS:
            trace = trace.replace(f'"{name}"', f'"{self._job["provider"]}"')
        Path(path).write_text(trace, encoding="utf-8")
        return path

    def time(self, feed: dict[str, Any], calls: int, repeats: int) -> list[tuple[float, float]]:
        """The end of each by this process's clock, and its length by the page's."""
        self._feed(feed)
        spans = self.browser.call("time", calls, repeats)
        return [
            (end / 1000 + self._clock_offset, max((end - start) / 1000, TICK))
            for start, end in spans
        ]

    def _serve(self) -> dict[str, Any]:
        """Gives what the page needs to open the model."""
        job, web = self._job, self._job["browser"]
        model = "model" + os.path.splitext(job["model"])[1].lower()
        self._server.files |= {os.path.basename(file): file for file in web["files"]} | {
            "index.html": b'<!doctype html><link rel="icon" href="data:,">',
            "page.mjs": os.path.join(os.path.dirname(__file__), "page.mjs"),
            model: job["model"],
        }
        weights = []
        for index, (name, file) in enumerate(web["weights"].items()):
            self._server.files[f"weights/{index}"] = file
            weights.append({"path": name, "data": f"weights/{index}"})
        options = {
            "executionProviders": [web["backend"]],
            "graphOptimizationLevel": job["optimization"].replace("none", "disabled"),
            "enableProfiling": "profile" in job,
        }
        files = {"entry": os.path.basename(web["files"][0]), "model": model, "weights": weights}
        return files | {"threads": job["threads"], "options": options}

    def _feed(self, feed: dict[str, Any]) -> None:
        """The page keeps it for the calls that follow."""
        if feed is not self._fed:
            self.browser.call("feed", [self._sent(i, *item) for i, item in enumerate(feed.items())])
            self._fed = feed

    def _clock_gap(self) -> float:
        """Too large by the time that the answer took."""
        theirs = self.browser.call("now")
        return float(time.perf_counter() - theirs / 1000)

    def _sent(self, index: int, name: str, tensor: Any) -> dict[str, Any]:
        about = {"name": name, "shape": tensor.shape}
        if tensor.dtype.kind in "OU":
            return about | {"type": "string", "strings": tensor.ravel().tolist()}
        self._server.files[f"inputs/{index}"] = tensor.tobytes()
        return about | {"type": tensor.dtype.name, "file": f"inputs/{index}"}

    def _received(self, tensor: dict[str, Any]) -> Any:
        if "strings" in tensor:
            return np.array(tensor["strings"], object).reshape(tensor["shape"])
        content = self._server.files.pop(tensor["file"])
        assert isinstance(content, bytes)
        return np.frombuffer(content, tensor["type"]).reshape(tensor["shape"])


def _declared(item: dict[str, Any]) -> Declared:
    if not item["isTensor"]:
        raise ValueError(
            f"{item['name']!r} is a sequence or a map, and ONNX Runtime Web has only tensors. "
            "Export the model with tensors alone, such as without ZipMap."
        )
    shape = [None if axis in ("", -1) else axis for axis in item["shape"]]
    return Declared(item["name"], f"tensor({ONNX_TYPES.get(item['type'], item['type'])})", shape)


def _require_adapter(adapter: dict[str, Any] | None) -> dict[str, str]:
    if not adapter or (adapter["isSoftware"] and not TAKES_SOFTWARE):
        remedy = "use web-wasm" if TAKES_SOFTWARE else f"set {ALLOW_SOFTWARE}=1 to time software"
        raise ValueError(f"The browser finds no GPU for WebGPU. Install its driver, or {remedy}.")
    name = adapter["name"] + " (software)" * adapter["isSoftware"]
    return {"name": name, "uuid": "", "driver": adapter["driver"]}
