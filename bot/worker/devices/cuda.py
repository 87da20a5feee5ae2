"""The GPUs on which this process has started CUDA.

PyTorch, JAX, CuPy and ONNX Runtime all use a GPU's primary context, so the driver knows for all.
"""

import ctypes
import functools
import os
import uuid
from collections.abc import Callable
from typing import Any

LONGEST_NAME = 256


def in_use() -> list[int]:
    """Never starts CUDA, or loads its driver."""
    try:
        driver = _driver()
    except OSError:
        return []
    count, found = ctypes.c_int(), []
    driver.cuDeviceGetCount(ctypes.byref(count))  # leaves 0 until CUDA is started
    for device in range(count.value):
        flags, is_active = ctypes.c_uint(), ctypes.c_int()
        driver.cuDevicePrimaryCtxGetState(device, ctypes.byref(flags), ctypes.byref(is_active))
        found += [device] * is_active.value
    return found


def gpus() -> list[dict[str, str]]:
    found = []
    for device in in_use():
        name, identity = ctypes.create_string_buffer(LONGEST_NAME), ctypes.create_string_buffer(16)
        _driver().cuDeviceGetName(name, LONGEST_NAME, device)
        _driver().cuDeviceGetUuid(identity, device)
        found.append({"name": name.value.decode(), "uuid": str(uuid.UUID(bytes=identity.raw))})
    return found


def waiter(device: int) -> Callable[[], None]:
    """What returns once every stream of that GPU is idle."""
    driver, context = _driver(), ctypes.c_void_p()
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device)

    def wait() -> None:
        if not (status := driver.cuCtxPushCurrent_v2(context)):
            status = driver.cuCtxSynchronize()
            driver.cuCtxPopCurrent_v2(ctypes.byref(ctypes.c_void_p()))
        if status:
            name = ctypes.c_char_p()
            driver.cuGetErrorName(status, ctypes.byref(name))
            raise DeviceError(
                f"The work on the GPU failed with {(name.value or b'').decode() or status}. "
                "Run it with CUDA_LAUNCH_BLOCKING=1 to see where."
            )

    return wait


class DeviceError(RuntimeError):
    """Its text is our own, so it may go into a report."""


@functools.cache
def _driver() -> Any:
    return ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
