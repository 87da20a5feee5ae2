"""Finds a provider, built in or installed as a plugin, and the device that it is to run on."""

from __future__ import annotations

import contextlib
import importlib
import os
import pkgutil
import re
import sys
from dataclasses import dataclass, field
from typing import Any

import onnxruntime as ort

from ..devices import vulkan

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
TENSORRT, WEBGPU = "TensorrtExecutionProvider", "WebGpuExecutionProvider"
PLUGINS = ("onnxruntime_ep_", "onnxruntime_qnn")
ALLOW_SOFTWARE = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"
ERRORS_ONLY = 3
NOT_STARTED = re.compile(
    r"Please install|Failed to load (shared )?library|CUDA failure|CreateProvider"
)
PACKAGES = {
    CUDA: "onnxruntime-gpu[cuda,cudnn]",
    TENSORRT: "onnxruntime-gpu[cuda,cudnn] and tensorrt",
    WEBGPU: "onnxruntime-ep-webgpu",
    "OpenVINOExecutionProvider": "onnxruntime-ep-openvino",
}


@dataclass
class Provider:
    name: str
    options: dict[str, str]
    plugin_device: Any = None
    gpus: list[dict[str, str]] = field(default_factory=list)
    """Those that CUDA does not know of."""

    @property
    def version(self) -> str:
        """To follow the runtime's, as a plugin is released apart from it."""
        own = self.plugin_device and self.plugin_device.ep_metadata.get("version")
        return f" with plugin {own}" if own else ""

    def attach(self, session_options: Any) -> list[tuple[str, dict[str, str]]] | None:
        """Gives what is left for a session's `providers`."""
        if self.plugin_device:
            session_options.add_provider_for_devices([self.plugin_device], self.options)
            return None
        # The nodes that TensorRT cannot take stay on the same GPU.
        rest = [(CUDA, {"device_id": self.options["device_id"]})] if self.name == TENSORRT else []
        return [(self.name, self.options), *rest]


def find(job: dict[str, Any]) -> Provider:
    provider, index = Provider(job["provider"], dict(job["provider_options"])), job["device"]
    if provider.name == WEBGPU and sys.platform == "linux":
        _require(provider.name, provider.name in ort.get_available_providers() or _plugin(WEBGPU))
        provider.gpus = [_adapter(provider.options, index)]
        # The plugin would otherwise offer nothing where /sys hides the GPU, as in a container.
        os.environ[ALLOW_SOFTWARE], index = "1", 0
    if provider.name not in ort.get_available_providers():
        _require(provider.name, plugin := _plugin(provider.name))
        provider.plugin_device = _register(plugin, provider.name, index)
        provider.gpus = provider.gpus or _unless_cpu(provider.plugin_device)
    elif provider.name in (CUDA, TENSORRT):
        getattr(ort, "preload_dlls", lambda: None)()  # new in 1.21
        if provider.name == TENSORRT:
            with contextlib.suppress(ImportError):  # the system may have it instead
                importlib.import_module("tensorrt_libs")  # loads the libraries that pip installed
    return provider


def remedy(name: str) -> str:
    return f"Install {PACKAGES.get(name, 'a build or plugin that has it')} for {sys.executable}"


def advice(error: Exception, name: str) -> str:
    """For a session that failed before it came to the model."""
    if name == CPU or not NOT_STARTED.search(str(error)):
        return ""
    return (
        f"{name} did not start. Check its driver, `device` and `provider_options`. {remedy(name)}."
    )


def _require(name: str, is_present: object) -> None:
    if not is_present:
        raise ValueError(
            f"{name} was asked for, but onnxruntime {ort.__version__} offers only "
            f"{', '.join(ort.get_available_providers())}. {remedy(name)}, or set `python` to an "
            "interpreter that has it."
        )


def _plugin(name: str) -> Any:
    for module in (m.name for m in pkgutil.iter_modules() if m.name.startswith(PLUGINS)):
        if name in getattr(plugin := importlib.import_module(module), "get_ep_names", list)():
            return plugin
    return None


def _register(plugin: Any, name: str, index: int) -> Any:
    ort.set_default_logger_severity(ERRORS_ONLY)
    try:
        ort.register_execution_provider_library(name, plugin.get_library_path())
    except Exception as error:  # the runtime's errors share no narrower class
        raise ValueError(
            f"onnxruntime {ort.__version__} could not load the plugin {plugin.__name__}. "
            f"Upgrade both. ONNX Runtime said: {error}"
        ) from error
    devices = [device for device in ort.get_ep_devices() if device.ep_name == name]
    _require_device(name, index, [f"{d.device.vendor} {d.device.type.name}" for d in devices])
    return devices[index]


def _unless_cpu(device: Any) -> list[dict[str, str]]:
    own = device.device
    name = own.metadata.get("Description", f"{own.vendor} {own.type.name} {own.device_id:#06x}")
    return [] if own.type.name == "CPU" else [{"name": name}]


def _adapter(options: dict[str, str], index: int) -> dict[str, str]:
    """WebGPU has one device, and takes the adapter as an option."""
    try:
        adapters = vulkan.adapters(options.get("powerPreference") == "low-power")
    except OSError as error:
        raise ValueError(f"WebGPU needs Vulkan. Install libvulkan1. {error}") from error
    if not options.setdefault("adapterIndex", str(index)).isdecimal():
        raise ValueError("adapterIndex in `provider_options` must be a number. Or set `device`.")
    index = int(options["adapterIndex"])
    _require_device(WEBGPU, index, [adapter["name"] for adapter in adapters])
    adapter = adapters[index]
    if adapter.pop("kind") == vulkan.SOFTWARE:
        if os.environ.get(ALLOW_SOFTWARE) != "1":
            raise ValueError(
                f"WebGPU would run on {adapter['name']}, which is software and no GPU. Install "
                f"the GPU's Vulkan driver, or set {ALLOW_SOFTWARE}=1 to time the software."
            )
        adapter["name"] += " (software)"
    return adapter


def _require_device(name: str, index: int, devices: list[str]) -> None:
    if not devices:
        raise ValueError(
            f"{name} finds no device here. Install the driver, or use hardware that it supports."
        )
    if index >= len(devices):
        listed = ", ".join(f"{number} for {device}" for number, device in enumerate(devices))
        raise ValueError(f"{name} has no device {index}. Set `device` to {listed}.")
