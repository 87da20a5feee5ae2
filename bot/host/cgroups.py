"""The limits that a container or a service puts on this process."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


def read_words(file: Path) -> list[str]:
    """Empty where the kernel has no such file."""
    try:
        return file.read_text().split()
    except OSError:
        return []


@dataclass(frozen=True)
class Cgroups:
    """Reads both versions of the interface, since hosts run either."""

    mount: Path = Path("/sys/fs/cgroup")
    membership: Path = Path("/proc/self/cgroup")

    def cpu_quota(self) -> float:
        quotas = [math.inf]
        for folder in self._folders("cpu"):
            files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
            words = [word for name in files for word in read_words(folder / name)]
            if words and words[0].isdigit():
                quotas.append(int(words[0]) / int(words[1]))
        return min(quotas)

    def throttled_periods(self) -> int:
        return sum(_field(folder / "cpu.stat", "nr_throttled") for folder in self._folders("cpu"))

    def free_memory(self) -> float:
        free = [math.inf]
        for folder in self._folders("memory"):
            limit = read_words(folder / "memory.max") or read_words(
                folder / "memory.limit_in_bytes"
            )
            if limit and limit[0].isdigit():
                # Not the group's usage, which counts file cache that would be given up.
                held = sum(_field(folder / "memory.stat", name) for name in ("anon", "total_rss"))
                free.append(int(limit[0]) - held)
        return min(free)

    def _folders(self, controller: str) -> Iterator[Path]:
        for line in read_words(self.membership):
            controllers, _, path = line.partition(":")[2].partition(":")
            if path and (not controllers or controller in controllers.split(",")):
                group = Path(path.lstrip("/"))
                yield from (self.mount / controllers / level for level in (group, *group.parents))


def _field(file: Path, name: str) -> int:
    words = read_words(file)
    return int(words[words.index(name) + 1]) if name in words else 0
