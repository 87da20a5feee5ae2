"""An NVIDIA GPU, as its driver reports it through NVML."""

import contextlib
import os
from typing import Any

import pynvml

# Power cap, hardware slowdown, software and hardware heat, power brake.
THROTTLED = 0x4 | 0x8 | 0x20 | 0x40 | 0x80


class Gpu:
    def __init__(self, handle: Any) -> None:
        self._handle = handle
        name, driver = pynvml.nvmlDeviceGetName(handle), pynvml.nvmlSystemGetDriverVersion()
        self.description = f"{name} (GPU {pynvml.nvmlDeviceGetIndex(handle)}, driver {driver})"

    def memory(self) -> tuple[int, int] | None:
        """Bytes used and free. For the device, as NVML cannot see into a container's processes."""
        try:
            memory = pynvml.nvmlDeviceGetMemoryInfo(self._handle)
        except pynvml.NVMLError:
            return None
        return memory.used, memory.free

    def disturbances(self, own_processes: int) -> list[str]:
        notes = []
        with contextlib.suppress(pynvml.NVMLError):  # not every board answers
            if len(pynvml.nvmlDeviceGetComputeRunningProcesses(self._handle)) > own_processes:
                notes.append(f"Other processes were using {self.description}.")
        with contextlib.suppress(pynvml.NVMLError):
            if pynvml.nvmlDeviceGetCurrentClocksEventReasons(self._handle) & THROTTLED:
                notes.append(f"{self.description} was throttled by heat or power.")
        return notes


def find(device: int) -> Gpu | None:
    """`device` counts as CUDA does, among the visible GPUs. None if NVML cannot tell."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    try:
        wanted = visible.split(",")[device].strip() if visible else str(device)
        pynvml.nvmlInit()
        if wanted.isdigit():
            return Gpu(pynvml.nvmlDeviceGetHandleByIndex(int(wanted)))
        return Gpu(pynvml.nvmlDeviceGetHandleByUUID(wanted))
    except (pynvml.NVMLError, IndexError):
        return None
