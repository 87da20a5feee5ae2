"""What timing a model and timing a function have in common."""

import resource
import sys
import time
from collections.abc import Callable
from typing import Any

from .run_queue import RunQueue

LEAST_WAIT = 0.02  # of a call


class Timed:
    """Each public method answers one request of the controller."""

    phases: dict[str, Callable[[], object]]
    """What makes one sample, in order. Most work has one, without a name."""
    queue: RunQueue

    def time(self, calls: int, repeats: int = 1) -> dict[str, Any]:
        """By phase, the end, length and wait of each. With `repeats`, each is a mean of so many."""
        clock, timings = time.perf_counter_ns, {name: list[Any]() for name in self.phases}
        phases = [(_repeated(call, repeats), timings[name]) for name, call in self.phases.items()]
        self.queue.longest_wait()
        for call, found in phases * calls:
            start = clock()
            call()
            elapsed = max(clock() - start, 1)
            wait = self.queue.longest_wait()
            wait = wait if wait > elapsed * LEAST_WAIT else 0
            found.append(((start + elapsed) / 1e9, elapsed / 1e9 / repeats, wait / 1e9 / repeats))
        return {"phases": timings}

    def memory(self) -> dict[str, Any]:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return {"peak": peak if sys.platform == "darwin" else peak * 1024}


def _repeated(call: Callable[[], object], repeats: int) -> Callable[[], object]:
    def loop() -> None:
        for _ in range(repeats):
            call()

    return loop if repeats > 1 else call
