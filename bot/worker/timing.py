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

    call: Callable[[], object]
    queue: RunQueue

    def time(self, calls: int, repeats: int = 1) -> dict[str, Any]:
        """With `repeats`, each sample is the mean of that many calls."""
        call, clock = _repeated(self.call, repeats), time.perf_counter_ns
        seconds, waits = [], []
        self.queue.longest_wait()
        for _ in range(calls):
            start = clock()
            call()
            elapsed = max(clock() - start, 1)
            wait = self.queue.longest_wait()
            seconds.append(elapsed / 1e9 / repeats)
            waits.append(wait / 1e9 / repeats if wait > elapsed * LEAST_WAIT else 0)
        return {"seconds": seconds, "waits": waits, "ended": (start + elapsed) / 1e9}

    def memory(self) -> dict[str, Any]:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return {"peak": peak if sys.platform == "darwin" else peak * 1024}


def _repeated(call: Callable[[], object], repeats: int) -> Callable[[], object]:
    def loop() -> None:
        for _ in range(repeats):
            call()

    return loop if repeats > 1 else call
