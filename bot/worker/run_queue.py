"""How long this process was ready to run while something else had its CPUs."""

import glob
import os
import sys
import time

MOST_UNSEEN = 0.05  # of the process's CPU time


class RunQueue:
    """Covers the threads that exist when it is made. Only Linux keeps this count."""

    def __init__(self) -> None:
        self._waited = {os.open(path, os.O_RDONLY): 0 for path in _threads()}
        self._start = self._ran(), time.process_time_ns()

    def longest_wait(self) -> int:
        """The most nanoseconds that one thread has waited since the last look."""
        longest = 0
        for file, before in self._waited.items():
            try:
                self._waited[file] = int(os.pread(file, 64, 0).split()[1])
            except ProcessLookupError:  # a provider's helper thread has ended
                continue
            longest = max(longest, self._waited[file] - before)
        return longest

    def is_misleading(self) -> bool:
        """Whether threads waited for each other, which is their work, or some were not covered."""
        if sys.platform != "linux" or not self._waited:
            return False
        total = time.process_time_ns() - self._start[1]
        unseen = total - (self._ran() - self._start[0])
        threads = max(len(self._waited), len(_threads()))
        return threads > len(os.sched_getaffinity(0)) or unseen > total * MOST_UNSEEN

    def _ran(self) -> int:
        time.thread_time_ns()  # brings this thread's count up to date
        total = 0
        for file in self._waited:
            try:
                total += int(os.pread(file, 64, 0).split()[0])
            except ProcessLookupError:
                continue
        return total


def _threads() -> list[str]:
    return glob.glob("/proc/self/task/*/schedstat")
