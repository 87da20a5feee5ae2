"""Which CPUs to measure on."""

import os
import re
import sys
from pathlib import Path

from bot.host.cgroups import Cgroups, read_words

CPU_FOLDER = Path("/sys/devices/system/cpu")


def usable_cpus(cgroups: Cgroups) -> list[int]:
    """Those that affinity and quota allow, best first."""
    allowed = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
    # One thread of each core before its siblings, and CPU 0, which takes interrupts, last of them.
    ranked = sorted(allowed, key=lambda cpu: (_is_sibling(cpu), cpu == 0, cpu))
    return ranked[: max(1, int(min(cgroups.cpu_quota(), len(ranked))))]


def _is_sibling(cpu: int) -> bool:
    siblings = "".join(read_words(CPU_FOLDER / f"cpu{cpu}/topology/thread_siblings_list"))
    return re.split("[,-]", siblings)[0] not in ("", str(cpu))
