"""The host: what it is, and what disturbed a run."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil

from bot.host.cgroups import Cgroups, read_words
from bot.host.cpus import CPU_FOLDER, usable_cpus
from bot.results.evidence import Machine

CPU_INFO = Path("/proc/cpuinfo")
NOTABLE_STEAL = 0.02


def free_memory(cgroups: Cgroups) -> float:
    return min(psutil.virtual_memory().available, cgroups.free_memory())


def describe(gpus: Iterable[str] = ()) -> Machine:
    about = CPU_INFO.read_text() if sys.platform == "linux" else ""
    name = re.search(r"^model name\s*: (.+)", about, re.MULTILINE)
    system = f"{platform.system()} {platform.machine()}"
    # Arm has no model name, but a maker and a part for each core.
    cores = re.findall(r"^CPU implementer\s*: (\w+).*?^CPU part\s*: (\w+)", about, re.M | re.S)
    parts = [f"{maker}:{part}" for maker, part in sorted(set(cores))]
    cpu = name[1] if name else " ".join([platform.machine(), *parts])
    cpus = len(usable_cpus(Cgroups()))
    return Machine(system, cpu, cpus, psutil.virtual_memory().total, list(gpus))


class Counters:
    """The host's counters as they stood at the start, to tell what happened since."""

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


def _overheated() -> int:
    files = CPU_FOLDER.glob("cpu*/thermal_throttle/*_throttle_count")
    return sum(int(word) for file in files for word in read_words(file))
