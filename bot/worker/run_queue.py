"""How long this process was ready to run while something else had its CPUs."""

import glob
import os
import sys


class RunQueue:
    """Covers the threads that exist when it is made. Only Linux keeps this count."""

    def __init__(self, unless_crowded: bool = False) -> None:
        """Where threads outnumber CPUs they wait for each other, which is part of their work."""
        paths = glob.glob("/proc/self/task/*/schedstat")
        if unless_crowded and sys.platform == "linux" and len(paths) > len(os.sched_getaffinity(0)):
            paths = []
        self._waited = {os.open(path, os.O_RDONLY): 0 for path in paths}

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
