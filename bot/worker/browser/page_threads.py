"""The threads of a page's process, as Linux shows them: their CPUs, and their waits for those."""

import contextlib
import os
import sys
from pathlib import Path

from ..timing import LEAST_WAIT

POOL_THREAD = "DedicatedWorker"


def pin(page: int, cpus: list[int]) -> None:
    """A CPU for each of the model's threads. The others, such as the compiler's, get the rest."""
    if sys.platform != "linux":
        return
    own, spare = iter(cpus), os.sched_getaffinity(0) - {*cpus} or {*cpus}
    os.sched_setaffinity(page, [next(own)])
    for thread in sorted({*map(int, os.listdir(f"/proc/{page}/task"))} - {page}):
        with contextlib.suppress(OSError):  # it may have ended
            name = Path(f"/proc/{page}/task/{thread}/comm").read_text()
            cpu = next(own, None) if name.startswith(POOL_THREAD) else None
            os.sched_setaffinity(thread, spare if cpu is None else [cpu])


class Turn:
    """A page cannot read the kernel's counts between its calls, so they are read around all."""

    def __init__(self, page: int) -> None:
        self._file = Path(f"/proc/{page}/schedstat")
        self._before = self._ran_and_waited()

    def waits(self, lengths: list[float]) -> list[float]:
        """The seconds that each call waited for a CPU, taking the slowest to have done so."""
        ran, waited = (now - then for now, then in zip(self._ran_and_waited(), self._before))
        left = min(waited, sum(lengths) - ran)  # the count also has waits from between the calls
        waits, least = [0.0] * len(lengths), min(lengths) if lengths[1:] else 0.0
        for index, length in sorted(enumerate(lengths), key=lambda call: -call[1]):
            if (wait := min(left, length - least)) > length * LEAST_WAIT:
                waits[index], left = wait, left - wait
        return waits

    def _ran_and_waited(self) -> list[float]:
        if not self._file.exists():
            return [0.0, 0.0]
        return [int(count) / 1e9 for count in self._file.read_text().split()[:2]]
