"""How long this process was ready to run while something else had its CPUs."""

import glob
import os
import sys
import time

MOST_UNSEEN = 0.05  # of the process's CPU time
MOST_IDLE = 0.1  # of a busy CPU's time


class RunQueue:
    """Covers the threads that exist when it is made. Only Linux keeps this count."""

    def __init__(self, threads: str = "*") -> None:
        paths = glob.glob(f"/proc/self/task/{threads}/schedstat")
        self._waited = {os.open(path, os.O_RDONLY): 0 for path in paths}

    def wait(self, elapsed: int) -> int:
        """The nanoseconds by which a call was held up, if it began at the last look."""
        return max(self._waits(), default=0)

    def _waits(self) -> list[int]:
        waits = []
        for file, before in self._waited.items():
            self._waited[file] = max(_counts(file)[1], before)
            waits.append(self._waited[file] - before)
        return waits


class SharedRunQueue(RunQueue):
    """For threads that may share a CPU, and hand work to each other."""

    def __init__(self) -> None:
        super().__init__()
        self._cpus = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        self._ticks, self._cpu_time = self._idle_and_all(), time.process_time_ns()
        self._unseen_before, self._start = self._unseen(), self._cpu_time

    def wait(self, elapsed: int) -> int:
        waits, before = self._waits(), self._cpu_time
        self._cpu_time = time.process_time_ns()
        if not waits:
            return 0
        ran = self._cpu_time - before
        # Waits add up where threads work one after another, and overlap where they work at once.
        held_up = min(sum(waits), max(*waits, elapsed - ran))
        # While its own threads fill the CPUs, they wait for each other.
        return max(min(held_up, elapsed - ran // len(self._cpus)), 0)

    def is_misleading(self) -> bool:
        """Whether threads that it does not cover did work, or its own may have caused the waits."""
        if not self._waited:
            return False
        total = time.process_time_ns() - self._start
        if self._unseen() - self._unseen_before > total * MOST_UNSEEN:
            return True
        idle, ticks = (now - before for now, before in zip(self._idle_and_all(), self._ticks))
        return len(self._waited) > len(self._cpus) and idle > ticks * MOST_IDLE

    def _unseen(self) -> int:
        return time.process_time_ns() - sum(_counts(file)[0] for file in self._waited)

    def _idle_and_all(self) -> tuple[int, int]:
        """The clock ticks of its CPUs."""
        idle, ticks, names = 0, 0, {f"cpu{cpu}" for cpu in self._cpus}
        if self._waited:
            with open("/proc/stat") as file:
                for name, *counts in map(str.split, file):
                    if name in names:
                        idle += int(counts[3]) + int(counts[4])
                        ticks += sum(map(int, counts[:8]))
        return idle, ticks


def _counts(file: int) -> tuple[int, int]:
    """The nanoseconds that a thread has run and waited."""
    try:
        ran, waited, _ = os.pread(file, 64, 0).split()
    except ProcessLookupError:  # it has ended
        return 0, 0
    return int(ran), int(waited)
