"""Runs both sides of a function under the tracer."""

import contextlib
import itertools
import random
import sys
import time
from typing import Any

from bot.build.target import Target
from bot.errors import BenchmarkError
from bot.process.turns import Sampler
from bot.results.stacks import Stacks, Subject
from bot.workloads.in_worker import InWorker
from bot.workloads.profiling import sources

WORKER = "profiling.lines:WithLines"
TURN, MOST_CALLS_A_TURN = 0.001, 200
ENOUGH = ((1, 20.0), (3, 8.0), (8, 0.4), (40, 0.0))
"""Turns, and the seconds after which so many will do."""
ENOUGH_FOR_A_MEAN = ((2, 20.0), (6, 8.0), (30, 1.0), (200, 0.0))
PATIENCE = 20.0
"""The seconds that tracing may add to a call, beyond doubling it."""
PEAK_SECONDS, PEAK_CALLS = 0.05, 10


def stacks(workload: InWorker, base: Target, head: Target, subject: Subject) -> list[Stacks]:
    if subject is Subject.PEAK and sys.platform != "linux":
        return []
    habits, replies = workload.habits[head.case.name], dict[str, Any]()
    order, turns = random.sample([base, head], 2), 0
    for group in [order] if habits.fit_together else [[target] for target in order]:
        with contextlib.ExitStack() as running:
            opened = (workload.sampler(each, worker=WORKER, subject=subject) for each in group)
            samplers = list(map(running.enter_context, opened))
            request: dict[str, Any]
            if subject is Subject.PEAK:
                request = {"do": "peak", "calls": _calls(PEAK_SECONDS / habits.call, PEAK_CALLS)}
            elif subject is Subject.LEAK:
                request = {"do": "leak"}
            else:
                workload.warm_up(head.case.name, samplers)
                request = {"do": "times", "by_mean": subject is Subject.MEAN}
                turns = _trace(samplers, habits.call, request["by_mean"], turns)
            for target, sampler in zip(group, samplers, strict=True):
                replies[target.side] = sampler.worker.ask(**request)
    return sources.read([(target.root, replies[target.side]) for target in (base, head)])


def _trace(samplers: list[Sampler], call: float, by_mean: bool, turns: int) -> int:
    """For so many turns, or else enough. How much tracing slows a call is not known before."""
    start, enough = time.perf_counter(), ENOUGH_FOR_A_MEAN if by_mean else ENOUGH
    for turn in itertools.count():
        for sampler in random.sample(samplers, len(samplers)):
            sampler.worker.request("trace", calls=_calls(TURN / call, MOST_CALLS_A_TURN))
            if sampler.worker.resume(PATIENCE + 2 * call) is None:
                raise BenchmarkError(
                    f"Tracing adds over {PATIENCE:g} s to a call. Give it less work."
                )
        spent = time.perf_counter() - start
        if turn == turns > 0 or (not turns and any(turn >= n and spent > s for n, s in enough)):
            break
    return turn


def _calls(wanted: float, most: int) -> int:
    return min(max(round(wanted), 1), most)
