"""Work that a library has queued, so that its call returned before the work was done."""

import statistics
import sys
import timeit
from collections.abc import Callable
from typing import Any

from . import cuda

IDLE_WAITS = 5


class Queues:
    def __init__(self) -> None:
        self._waiters: dict[object, Callable[[], object]] = {}

    def discover(self) -> bool:
        """Takes in those that have come into use. Whether there are any at all."""
        waiters = {}
        # JAX comes first, as it may not have handed its work to the GPU yet.
        for device in _jax_devices():
            waiters[device] = self._waiters.get(device) or _jax_waiter(device)
        for device in cuda.in_use():
            waiters[device] = self._waiters.get(device) or cuda.waiter(device)
        self._waiters = waiters
        return bool(waiters)

    def wait(self) -> None:
        for wait in self._waiters.values():
            wait()

    def idle_cost(self) -> float:
        """The seconds of a wait with nothing to wait for, which the other side may not have."""
        return statistics.median(timeit.repeat(self.wait, number=1, repeat=IDLE_WAITS))

    def waiting(self, call: Callable[[], object]) -> Callable[[], object]:
        def whole() -> object:
            result = call()
            self.wait()
            return result

        return whole


def _jax_devices() -> list[Any]:
    """Asking JAX itself would start it, where it was only imported."""
    bridge = sys.modules.get("jax._src.xla_bridge")
    return bridge.local_devices() if bridge and bridge.backends_are_initialized() else []


def _jax_waiter(device: Any) -> Callable[[], object]:
    """JAX can wait only for a result. A device works in order, so a new one comes after all."""
    jax = sys.modules["jax"]
    step, zero = jax.jit(lambda value: value + 1), jax.device_put(0, device)
    step(zero)
    return lambda: step(zero).block_until_ready()
