"""Times every line with `sys.settrace`.

Sampling would cost less. But since Python 3.10 a signal is only handled at a call or at the end of
a loop, so the time of `a @ b` or `x in items` would go to a later line, or to another function.
"""

import gc
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from ..run_queue import RunQueue
from .call_tree import CallTree

COLLECTOR = ("", "garbage collection", 0)
SHORTEST_WAIT = 50_000  # nanoseconds in which other work may have had the CPU


class LineTimes:
    def __init__(self, queue: RunQueue) -> None:
        self.tree, self._queue = CallTree(), queue
        self._turns: list[list[tuple[float, ...]]] = []

    def take_turn(self, call: Callable[[], object], calls: int) -> None:
        tree, clock = self.tree, time.perf_counter_ns
        node, at, wait = tree.root, tree.at, self._queue.wait
        collector, pause = tree.below(tree.root, COLLECTOR), _collecting.__code__
        wait(0)
        seen = last = clock()

        def trace(frame: Any, event: str, _: object) -> Any:
            nonlocal node, seen, last
            now = clock()
            elapsed = now - last
            if now - seen > SHORTEST_WAIT:  # asking lets other threads run, so it must not count
                elapsed, now = max(elapsed - wait(0), 0), clock()
            seen = now
            if frame.f_code is pause:  # no fault of the line that it happens to interrupt
                (collector if frame.f_locals["phase"] == "stop" else node).amount += elapsed
                last = clock()
                return None
            node.amount += elapsed
            node.events += 1
            if event == "line":
                node = at(node.parent, frame)
                node.runs += 1
            elif event == "call":
                node = at(node, frame)
            elif event == "return":
                node = node.parent
            last = clock()
            return trace

        gc.callbacks.append(_collecting)
        sys.settrace(trace)
        try:
            for _ in range(calls):
                call()
        finally:
            sys.settrace(None)
            gc.callbacks.remove(_collecting)
        self._turns.append(
            [(n.amount / 1e9 / calls, n.events / calls, n.runs / calls) for n in tree.nodes]
        )
        for each in tree.nodes:
            each.amount = each.events = each.runs = 0

    def rows(self, by_mean: bool) -> list[Any]:
        """In seconds a call. The first turn only builds the tree."""
        usual: Any = statistics.fmean if by_mean else statistics.median
        size = len(self.tree.nodes)
        turns = [turn + [(0.0, 0.0, 0.0)] * (size - len(turn)) for turn in self._turns[1:]]
        return self.tree.rows([tuple(map(usual, zip(*own))) for own in zip(*turns)])


def _collecting(phase: str, _: object) -> None:
    """Shows the tracer when a collection starts and stops."""


def idle() -> None:
    """Nearly all of its traced time is the tracer's."""
    for _ in range(100):
        _nothing()


def _nothing() -> None:
    pass
