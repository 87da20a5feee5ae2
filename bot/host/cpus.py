"""Which CPUs to measure on."""

import math
import os
import re
import sys
from collections.abc import Collection
from pathlib import Path

from bot.host.cgroups import Cgroups, read_words

CPU_FOLDER, CPU_TIMES = Path("/sys/devices/system/cpu"), Path("/proc/stat")
BUSY = 0.5
EFFICIENCY_CORE = 0.9
"""Of the fastest core's speed. Performance cores differ among themselves by less."""


def usable_cpus(cgroups: Cgroups, busy: Collection[int] = ()) -> list[int]:
    """Those that affinity and quota allow, best first."""
    allowed = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
    speeds = {cpu: _speed(cpu) for cpu in allowed}
    slow, taken = max(speeds.values()) * EFFICIENCY_CORE, set(map(_core, busy))

    def rank(cpu: int) -> tuple[int, ...]:
        """One thread of each core before its siblings. CPU 0 takes the interrupts."""
        return (core := _core(cpu)) != cpu, speeds[cpu] < slow, cpu == 0, core in taken, cpu

    return sorted(allowed, key=rank)[: max(1, int(min(cgroups.cpu_quota(), len(speeds))))]


class Loads:
    """Tells which CPUs other work has kept busy since the start, as that of another container."""

    def __init__(self) -> None:
        self._ticks = _ticks()

    def busy(self) -> set[int]:
        both = ((cpu, now, self._ticks.get(cpu, now)) for cpu, now in _ticks().items())
        return {cpu for cpu, now, then in both if now[0] - then[0] > (now[1] - then[1]) * BUSY}


def _ticks() -> dict[int, tuple[int, int]]:
    """By CPU, the busy ones and all. psutil's list would misnumber those after one that is off."""
    lines = CPU_TIMES.read_text() if sys.platform == "linux" else ""
    found = {}
    for cpu, line in re.findall(r"^cpu(\d+) (.+)", lines, re.MULTILINE):
        ticks = list(map(int, line.split()[:8]))
        found[int(cpu)] = sum(ticks) - ticks[3] - ticks[4], sum(ticks)
    return found


def _core(cpu: int) -> int:
    """The first thread of its core."""
    siblings = "".join(read_words(CPU_FOLDER / f"cpu{cpu}/topology/thread_siblings_list"))
    return int(re.split("[,-]", siblings)[0] or cpu)


def _speed(cpu: int) -> int:
    """Arm tells its cores apart by capacity, and Intel by frequency."""
    files = (
        CPU_FOLDER / f"cpu{cpu}/{name}" for name in ("cpu_capacity", "cpufreq/cpuinfo_max_freq")
    )
    return math.prod(int(word) for file in files for word in read_words(file) if word.isdigit())
