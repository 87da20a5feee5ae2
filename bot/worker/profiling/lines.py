"""Answers the requests for a function's profile by line."""

import os
import sys
import threading
from typing import Any

from ..function import Function, reporting
from ..run_queue import RunQueue
from . import line_memory, line_times


class WithLines(Function):
    def load(self, job: dict[str, Any]) -> dict[str, Any]:
        os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # or a line would cost only its launches
        self._waits = RunQueue(str(threading.get_native_id()))
        self._times, self._idle = (line_times.LineTimes(self._waits) for _ in range(2))
        if job["subject"] == "peak":
            self._peak = line_memory.Peak()
            sys.settrace(self._peak.trace)
        return super().load(job)

    def trace(self, calls: int) -> dict[str, Any]:
        with reporting():
            self._times.take_turn(self.phases[""], calls)
        self._idle.take_turn(line_times.idle, 1)
        return {}

    def times(self, by_mean: bool) -> dict[str, Any]:
        *_, seconds, events, _ = zip(*self._idle.rows(by_mean))
        return _reply(self._times.rows(by_mean), sum(seconds) / sum(events))

    def peak(self, calls: int) -> dict[str, Any]:
        self.time(calls)
        return _reply(self._peak.rows())

    def leak(self) -> dict[str, Any]:
        with reporting():
            return _reply(line_memory.kept(self.phases[""], self._waits))


def _reply(rows: list[Any], overhead: float = 0.0) -> dict[str, Any]:
    folders = list(map(str, sys.path))
    return {
        "rows": rows,
        "overhead": overhead,
        "path": folders,
        "threads": threading.active_count(),
    }
