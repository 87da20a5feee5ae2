"""The host: what it is, which CPUs to use, and what disturbed a run."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil

from bot.host.cgroups import Cgroups, read_words
from bot.results.evidence import Machine

CPU_FOLDER = Path("/sys/devices/system/cpu")
NOTABLE_STEAL = 0.02


def usable_cpus(cgroups: Cgroups) -> list[int]:
    """Those that affinity and quota allow, best first."""
    allowed = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
    # One thread of each core before its siblings, and CPU 0, which takes interrupts, last of them.
    ranked = sorted(allowed, key=lambda cpu: (_is_sibling(cpu), cpu == 0, cpu))
    return ranked[: max(1, int(min(cgroups.cpu_quota(), len(ranked))))]


def free_memory(cgroups: Cgroups) -> float:
    return min(psutil.virtual_memory().available, cgroups.free_memory())


def describe(gpus: Iterable[str] = ()) -> Machine:
    about = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = re.search(r"^model name\s*: (.+)", about, re.MULTILINE)
    system = f"{platform.system()} {platform.machine()}"
    cpu = name[1] if name else platform.machine()
    cpus = len(usable_cpus(Cgroups()))
    return Machine(system, cpu, cpus, psutil.virtual_memory().total, list(gpus))


class Watch:
    """Compares the host's counters with those at its own start."""

    def __init__(self, cgroups: Cgroups) -> None:
        self._cgroups = cgroups
        self._times = psutil.cpu_times()
        self._throttled = cgroups.throttled_periods()
        self._overheated = _overheated()

    def disturbances(self) -> list[str]:
        times, notes = psutil.cpu_times(), []
        stolen = getattr(times, "steal", 0.0) - getattr(self._times, "steal", 0.0)
        busy = sum(times) - times.idle - sum(self._times) + self._times.idle
        if busy > 0 and stolen / busy > NOTABLE_STEAL:
            notes.append(f"The hypervisor took {stolen / busy:.0%} of the CPU time.")
        if (load := os.getloadavg()[0]) > (cpus := os.cpu_count() or 1):
            notes.append(f"The load average was {load:.1f} on {cpus} CPUs.")
        if periods := self._cgroups.throttled_periods() - self._throttled:
            notes.append(f"The CPU quota throttled this job {periods} times.")
        if _overheated() > self._overheated:
            notes.append("The CPU was throttled by heat.")
        return notes


def _is_sibling(cpu: int) -> bool:
    siblings = "".join(read_words(CPU_FOLDER / f"cpu{cpu}/topology/thread_siblings_list"))
    return re.split("[,-]", siblings)[0] not in ("", str(cpu))


def _overheated() -> int:
    files = CPU_FOLDER.glob("cpu*/thermal_throttle/*_throttle_count")
    return sum(int(word) for file in files for word in read_words(file))
