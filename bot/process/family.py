"""A process and those that it started: who they are, and how much memory they hold together."""

import contextlib
import os
import signal
from collections.abc import Iterable

KILOBYTE = 1024
WATCH_INTERVAL = 0.001


class Family:
    """The processes under one parent, which are stopped and continued along with it."""

    def __init__(self, parent: int) -> None:
        self.parent, self.members = parent, list[int]()
        self._strays: list[int] = []

    def adopt_strays(self) -> None:
        """What a shell left in the background has lost its parent, but not its process group."""
        import psutil  # it would delay the first launcher

        group = os.getpgid(self.parent)
        ours = {group, self.parent, psutil.Process(self.parent).ppid(), *self.members}
        for pid in set(psutil.pids()) - ours:
            with contextlib.suppress(OSError):
                self._strays += [pid] if os.getpgid(pid) == group else []
        self.stop()

    def stop(self) -> None:
        self._strays = _signal(self._strays, signal.SIGSTOP)
        self.members = _signal(self.living()[1:], signal.SIGSTOP)

    def send(self, number: signal.Signals) -> None:
        _signal(self.members, number)

    def living(self) -> list[int]:
        """The parent comes first."""
        return with_descendants([self.parent, *self._strays])


class OnlyChild(Family):
    """For a family in which one process does all the work. The others are left to idle."""

    def __init__(self, parent: int, child: int) -> None:
        super().__init__(parent)
        self._child = child

    def living(self) -> list[int]:
        return [self.parent, self._child]


class PeakWatch:
    """The most that processes held at once. Looking takes time, so never watch a timed call."""

    def __init__(self) -> None:
        self.peak = self._last = 0

    def look(self, pids: list[int]) -> None:
        # Two looks must agree, as a process that ends during one hands its pages to the others.
        now = sum(_memory(pids))
        self.peak, self._last = max(self.peak, min(now, self._last)), now


def with_descendants(pids: list[int]) -> list[int]:
    found = list(pids)
    for pid in found:
        found += [child for child in _children(pid) if child not in found]
    return found


def allocated(pids: list[int]) -> int:
    """Their bytes that no file backs, with each shared page counted once."""
    if os.path.exists("/proc/self/smaps_rollup"):
        return _memory(pids)[0]
    import psutil

    with contextlib.suppress(psutil.Error):
        return int(psutil.Process(pids[0]).memory_info().rss)
    return 0


def largest_peak(pids: list[int]) -> int:
    """The kernel's own high-water mark, which misses no moment."""
    return max((_sizes(pid, "status").get("VmHWM", 0) for pid in pids), default=0)


def _memory(pids: list[int]) -> tuple[int, int]:
    """Allocated, and mapped from files. A file's share would depend on who else has it open."""
    total, files, seen = 0, 0, dict[int, dict[str, int]]()
    for pid in pids:
        sizes = seen[pid] = _sizes(pid, "smaps_rollup")
        if not sizes or sizes == seen.get(_parent(pid)):  # after vfork, both show the same pages
            continue
        total += sizes.get("Pss_Anon", sizes["Pss"]) + sizes.get("Pss_Shmem", 0)
        files = max(files, _sizes(pid, "status").get("RssFile", 0))
    return total, files


def _children(pid: int) -> list[int]:
    if os.path.exists(f"/proc/self/task/{os.getpid()}/children"):
        with contextlib.suppress(OSError):
            lists = (
                _read(pid, f"task/{each}/children") for each in os.listdir(f"/proc/{pid}/task")
            )
            return [int(child) for own in lists for child in own.split()]
        return []
    import psutil

    with contextlib.suppress(psutil.Error):
        return [child.pid for child in psutil.Process(pid).children()]
    return []


def _parent(pid: int) -> int:
    fields = _read(pid, "stat").rpartition(")")[2].split()
    return int(fields[1]) if fields else 0


def _sizes(pid: int, file: str) -> dict[str, int]:
    rows = (line.split() for line in _read(pid, file).splitlines() if line.endswith(" kB"))
    return {row[0].rstrip(":"): int(row[1]) * KILOBYTE for row in rows if row[1].isdigit()}


def _read(pid: int, file: str) -> str:
    """Empty once the process has ended, and where there is no /proc."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/{file}", errors="replace") as opened:
        return opened.read()
    return ""


def _signal(pids: Iterable[int], number: signal.Signals) -> list[int]:
    """Gives those that are still there."""
    reached = []
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, number)
            reached.append(pid)
    return reached
