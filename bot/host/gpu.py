"""A GPU that a worker uses. Of NVIDIA's, the driver tells more through NVML."""

import contextlib
import functools
import re
from typing import Any

import pynvml

# Power cap, hardware slowdown, software and hardware heat, power brake.
THROTTLED = 0x4 | 0x8 | 0x20 | 0x40 | 0x80


class Gpu:
    def __init__(self, name: str, uuid: str = "", driver: str = "") -> None:
        self.uuid, self._handle = uuid, _handles().get(uuid)
        self.description = f"{name} (driver {driver})" if driver else name
        if self._handle is not None:
            index = pynvml.nvmlDeviceGetIndex(self._handle)
            self.description = f"{name} (GPU {index}, driver {pynvml.nvmlSystemGetDriverVersion()})"

    def disturbances(self, own_processes: int) -> list[str]:
        if self._handle is None:
            return []
        notes = []
        with contextlib.suppress(pynvml.NVMLError):  # not every board answers
            if len(pynvml.nvmlDeviceGetComputeRunningProcesses(self._handle)) > own_processes:
                notes.append(f"Other processes were using {self.description}.")
        with contextlib.suppress(pynvml.NVMLError):
            if pynvml.nvmlDeviceGetCurrentClocksEventReasons(self._handle) & THROTTLED:
                notes.append(f"{self.description} was throttled by heat or power.")
        return notes


def free_memory() -> dict[str, int]:
    """Bytes by UUID. For whole devices, as NVML cannot see into a container's processes."""
    free = {}
    for uuid, handle in _handles().items():
        with contextlib.suppress(pynvml.NVMLError):
            free[uuid] = pynvml.nvmlDeviceGetMemoryInfo(handle).free
    return free


def kind(description: str) -> str:
    """Without the index and the driver's patch, which do not change how fast it is."""
    return re.sub(r"\((?:GPU \d+, )?(driver \D*\d+)[^()]*\)$", r"(\1)", description)


@functools.cache
def _handles() -> dict[str, Any]:
    found, count = {}, 0
    with contextlib.suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        count = pynvml.nvmlDeviceGetCount()
    for index in range(count):
        with contextlib.suppress(pynvml.NVMLError):  # a job may be denied some
            handle = pynvml.nvmlDeviceGetHandleByIndex(index)
            found[pynvml.nvmlDeviceGetUUID(handle).removeprefix("GPU-")] = handle
    return found
