"""Threads that share one session. Each makes its next call as soon as its last has returned."""

from __future__ import annotations

import itertools
import os
import sys
import threading
import time
from typing import Any

from .scenarios import Scenario


class Callers:
    def __init__(self, scenarios: list[Scenario], cpus: list[int]) -> None:
        """Each has a scenario of its own, with its own inputs and state."""
        from concurrent.futures import ThreadPoolExecutor  # 15 ms that most launchers do not need

        self._callers = [(scenario, scenario.bind()) for scenario in scenarios]
        self._start = threading.Barrier(len(scenarios))
        # A CPU for each, or two wake on one and stall for a tick.
        places = [[cpu] for cpu in cpus] if len(cpus) >= len(scenarios) else itertools.repeat(cpus)
        self._threads = ThreadPoolExecutor(
            len(scenarios), initializer=_pin, initargs=(iter(places),)
        )
        self._made = 0

    def rewind(self) -> None:
        self._made = 0
        for scenario, _ in self._callers:
            scenario.rewind()

    def time(self, calls: int) -> dict[str, Any]:
        """As `Timed.time`, for that many calls in all. Waiting for a CPU is part of each.

        The callers are all busy throughout: their first calls are not kept, nor are those that
        they make until the last kept one has returned.
        """
        tickets, kept = itertools.count(), dict[int, list[int]]()
        has_failed = threading.Event()

        def serve(scenario: Scenario, phases: dict[str, Any]) -> None:
            clock, ticket = time.perf_counter_ns, -1
            self._start.wait()
            times = [clock()]
            try:
                while len(kept) < calls and not has_failed.is_set():
                    scenario.seek(self._made + ticket)
                    for call in phases.values():
                        call()
                        times.append(clock())
                    if 0 <= ticket < calls:
                        kept[ticket] = times
                    ticket, times = next(tickets), times[-1:]
            except BaseException:
                has_failed.set()
                raise

        for running in [self._threads.submit(serve, *caller) for caller in self._callers]:
            running.result()
        self._made += calls
        timings = {
            name: [(t[at + 1] / 1e9, (t[at + 1] - t[at]) / 1e9, 0) for _, t in sorted(kept.items())]
            for at, name in enumerate(self._callers[0][1])
        }
        return {"phases": timings}


def _pin(places: Any) -> None:
    if (cpus := next(places)) and sys.platform == "linux":
        os.sched_setaffinity(0, cpus)
