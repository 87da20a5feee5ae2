"""Which lines hold the memory at its peak, and which allocate what a leak keeps."""

import gc
import os
import resource
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from ..run_queue import RunQueue
from .call_tree import CallTree, Node
from .line_times import LineTimes

DEEPEST = 64
LEAK_SECONDS, MOST_LEAK_CALLS = 0.3, 200  # tracemalloc can slow a call a hundredfold


class Peak:
    """Follows the resident size, since tracemalloc misses the tensors of most runtimes."""

    def __init__(self) -> None:
        self._tree, self._statm = CallTree(), os.open("/proc/self/statm", os.O_RDONLY)
        self._node, self._root = self._tree.root, os.getcwd() + "/"
        self._size, self._peak = self._read()
        self._held: dict[Node, int] = {}
        """The line that grew last comes last."""
        self._at_peak: dict[Node, int] = {}

    def rows(self) -> list[Any]:
        return self._tree.rows([(self._at_peak.get(node, 0), 0, 0) for node in self._tree.nodes])

    def trace(self, frame: Any, event: str, _: object) -> Any:
        file = frame.f_code.co_filename
        # Each reading takes microseconds, and importing a library runs millions of lines.
        if not file.startswith(self._root) or "site-packages" in file:
            return None
        self._settle()
        if event == "return":
            self._node = self._node.parent
        elif event != "exception":
            self._node = self._tree.at(self._node if event == "call" else self._node.parent, frame)
        return self.trace

    def _settle(self) -> None:
        (size, peak), held, node = self._read(), self._held, self._node
        if peak > self._peak:
            self._at_peak = held | {node: held.get(node, 0) + peak - self._size}
        if size > self._size:
            held[node] = held.pop(node, 0) + size - self._size
        elif size < self._size:
            self._free(self._size - size)
        self._size, self._peak = size, peak

    def _free(self, size: int) -> None:
        """Whose it was is unknown: a line that holds about as much, or else the latest ones."""
        held = self._held
        alike = [node for node in held if abs(held[node] - size) < size / 20]
        for node in reversed([*held, *alike]):
            taken = min(held[node], size)
            held[node], size = held[node] - taken, size - taken

    def _read(self) -> tuple[int, int]:
        size = int(os.pread(self._statm, 100, 0).split()[1]) * resource.getpagesize()
        return size, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def kept(call: Callable[[], object], queue: RunQueue) -> list[Any]:
    """The bytes a call that stay, after as many calls again in which caches may turn over."""
    times, tree = LineTimes(queue), CallTree()
    times.take_turn(call, 1)  # tracemalloc does not know the names of functions
    names = {(file, line): name for file, name, line in (n.place for n in times.tree.nodes)}
    tracemalloc.start(DEEPEST)
    calls, end = 0, time.perf_counter() + LEAK_SECONDS
    while not calls or (calls < MOST_LEAK_CALLS and time.perf_counter() < end):
        call()
        calls += 1
    before = _snapshot()
    for _ in range(calls):
        call()
    after = _snapshot()
    tracemalloc.stop()
    for difference in after.compare_to(before, "traceback"):
        node = tree.root
        for file, line in ((frame.filename, frame.lineno) for frame in difference.traceback):
            if (file, line) in names:
                node = tree.below(node, (file, names[file, line], line))
        node.amount += difference.size_diff
    return tree.rows([(max(node.amount, 0) / calls, 0, 0) for node in tree.nodes])


def _snapshot() -> tracemalloc.Snapshot:
    gc.collect()
    return tracemalloc.take_snapshot()
