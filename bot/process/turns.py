"""Workers that take turns, and the samples that they give."""

import random
import statistics
from collections.abc import Mapping
from typing import Any

from bot.process import schedule
from bot.process.schedule import Schedule
from bot.process.worker import Worker


class Sampler:
    """One side's worker, loaded and warmed up."""

    def __init__(self, worker: Worker, job: dict[str, Any]) -> None:
        self.worker, self.job = worker, job
        self.samples: list[float] = []
        self.waits: list[float] = []
        self.loaded = worker.ask("load", job=job)
        """What the worker knows of its run before any is timed."""
        warm_up = worker.ask("time", calls=schedule.warm_up_calls(self.loaded["first_run"]))
        self.call: float = statistics.median_low(warm_up["seconds"])

    def take_turn(self, plan: Schedule, kept: int) -> None:
        reply = self.worker.ask("time", calls=plan.dropped + kept, repeats=plan.repeats)
        self.waits += reply["waits"][plan.dropped :]
        self.samples += reply["seconds"][plan.dropped :]

    def continue_call(self, seconds: float) -> bool:
        """Whether the call has ended. Its time is only that of the slices which it had."""
        if reply := self.worker.resume(seconds):
            first, last = reply["ended"] - reply["seconds"][0], reply["ended"]
            lengths = (min(end, last) - max(start, first) for start, end in self.worker.slices)
            self.samples.append(sum(length for length in lengths if length > 0))
            self.waits += reply["waits"]
        return reply is not None

    def peak_memory(self) -> int:
        return int(self.worker.ask("memory")["peak"])


def take(plans: Mapping[Sampler, Schedule]) -> None:
    kept = {plan: plan.kept_by_turn() for plan in plans.values()}  # the same for equal plans
    for turn in range(max(plan.turns for plan in plans.values())):
        for sampler, plan in random.sample(list(plans.items()), len(plans)):
            if turn < plan.turns:
                sampler.take_turn(plan, kept[plan][turn])


def take_in_slices(samplers: list[Sampler], calls: int, seconds: float) -> None:
    """Their calls begin together. Only for work that rests while its process is stopped."""
    for _ in range(calls):
        busy = random.sample(samplers, len(samplers))
        for sampler in busy:
            sampler.worker.request("time", calls=1)
        while busy:
            busy = [each for each in busy if not each.continue_call(seconds)]
