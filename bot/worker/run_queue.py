"""How long this process was ready to run while something else had its CPUs."""

import glob
import os


class RunQueue:
    """Covers the threads that exist when it is made. Only Linux keeps this count."""

    def __init__(self) -> None:
        paths = glob.glob("/proc/self/task/*/schedstat")
        self._files = [os.open(path, os.O_RDONLY) for path in paths]

    def waited(self) -> int:
        """Nanoseconds so far, over all threads."""
        total = 0
        for file in self._files:
            try:
                total += int(os.pread(file, 64, 0).split()[1])
            except ProcessLookupError:  # a provider's helper thread has ended
                continue
        return total
