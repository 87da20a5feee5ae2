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

    def __init__(self) -> None:
        self.returned: set[type] = set()
        """The types of the results so far."""

    def time(self, calls: int, repeats: int = 1) -> dict[str, Any]:
        """By phase, the end, length and wait of each. With `repeats`, each is a mean of so many."""
        clock, timings = time.perf_counter_ns, {name: list[Any]() for name in self.phases}
        phases = [(_repeated(call, repeats), timings[name]) for name, call in self.phases.items()]
        self.queue.wait(0)
        for call, found in phases * calls:
            start = clock()
            kind = type(call())  # freeing the result is part of the call
            elapsed = max(clock() - start, 1)
            self.returned.add(kind)
            wait = self.queue.wait(elapsed)
            wait = wait if wait > elapsed * LEAST_WAIT else 0
            found.append(((start + elapsed) / 1e9, elapsed / 1e9 / repeats, wait / 1e9 / repeats))
        return {"phases": timings}

    def memory(self) -> dict[str, Any]:
        """The peak of this process, or of a child that has ended."""
        whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
        peak = max(resource.getrusage(who).ru_maxrss for who in whose)
        return {"peak": peak if sys.platform == "darwin" else peak * 1024}


def _repeated(call: Callable[[], object], repeats: int) -> Callable[[], object]:
    def loop() -> object:
        for _ in range(repeats - 1):
            call()
        return call()

    return loop if repeats > 1 else call
