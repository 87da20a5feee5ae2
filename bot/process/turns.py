"""Workers that take turns, and the samples that they give."""

import math
import random
import statistics
from collections.abc import Mapping
from typing import Any

from bot.config import CPU
from bot.host import gpu
from bot.process.schedule import Schedule
from bot.process.worker import Worker
from bot.results.evidence import Phase

WARM_UP_BATCH, LONGEST_WARM_UP = 0.03, 5.0  # seconds a side
LEVEL, LEVEL_BATCHES = 0.98, 2


class Sampler:
    """One side's worker, loaded and called once more: that is when a runtime settles its memory."""

    def __init__(self, worker: Worker, job: dict[str, Any]) -> None:
        self.worker, self.job = worker, job
        free = {} if job.get("provider") == CPU else gpu.free_memory()
        self.loaded = worker.ask("load", job=job)
        """What the worker knows of its run before any is timed."""
        calls = self.loaded.pop("calls", {})
        self.call, self.is_sliced = 0.0, False
        self.phases = {name: Phase([], [], calls.get(name, 1)) for name in self.warm_up(1)}
        self.gpus = [gpu.Gpu(**each) for each in self.loaded.get("gpus", ())]
        self.loaded["gpus"] = [each.description for each in self.gpus]
        left = gpu.free_memory() if self.gpus else {}
        known = {each.uuid for each in self.gpus} & free.keys() & left.keys()
        self.gpu_memory = {uuid: max(free[uuid] - left[uuid], 0) for uuid in known}
        self.loaded["gpu_memory"] = sum(self.gpu_memory.values()) if known else None
        self.family_peak = 0
        """Its peak memory together with its children's, if it has any."""

    def warm_up(self, calls: int) -> list[str]:
        """Learns how long a call takes. Gives the names of the phases."""
        phases = self.worker.ask("time", calls=calls)["phases"]
        usual = (statistics.median_low(seconds for _, seconds, _ in own) for own in phases.values())
        self.call = sum(usual)
        return list(phases)

    def forget_waits(self) -> None:
        for phase in self.phases.values():
            phase.waits[:] = [0.0] * len(phase.waits)

    @property
    def samples(self) -> list[float]:
        return list(map(sum, zip(*(phase.samples for phase in self.phases.values()), strict=True)))

    @property
    def waits(self) -> list[float]:
        return list(map(sum, zip(*(phase.waits for phase in self.phases.values()), strict=True)))

    def take_turn(self, plan: Schedule, kept: int) -> None:
        reply = self.worker.ask("time", calls=plan.dropped + kept, repeats=plan.repeats)
        for name, own in reply["phases"].items():
            for _, seconds, wait in own[plan.dropped :]:
                self._add(name, seconds, wait)

    def continue_call(self, seconds: float) -> bool:
        """Whether the call has ended. Its time is only that of the slices which it had."""
        reply, self.is_sliced = self.worker.resume(seconds), True
        for name, ((last, length, wait),) in reply["phases"].items() if reply else ():
            first, slices = last - length, self.worker.slices
            within = (min(end, last) - max(start, first) for start, end in slices)
            self._add(name, sum(each for each in within if each > 0), wait)
        return reply is not None

    def _add(self, phase: str, seconds: float, wait: float) -> None:
        self.phases[phase].samples.append(seconds)
        self.phases[phase].waits.append(wait)

    def peak_memory(self) -> int:
        return max(int(self.worker.ask("memory")["peak"]), self.family_peak)


def take(plans: Mapping[Sampler, Schedule]) -> None:
    kept = {plan: plan.kept_by_turn() for plan in plans.values()}  # the same for equal plans
    for turn in range(max(plan.turns for plan in plans.values())):
        for sampler, plan in random.sample(list(plans.items()), len(plans)):
            if turn < plan.turns:
                sampler.take_turn(plan, kept[plan][turn])


def warm_up_until_level(samplers: list[Sampler]) -> int:
    """For a GPU, whose clocks rise and whose kernels get tuned. Gives the calls of each side."""
    best, made, spent, level = dict.fromkeys(samplers, math.inf), 0, 0.0, 0
    while level < LEVEL_BATCHES and (spent < LONGEST_WARM_UP or level):
        calls = math.ceil(WARM_UP_BATCH / (call := max(sampler.call for sampler in samplers)))
        level += 1
        for sampler in samplers:
            sampler.warm_up(calls)
            if sampler.call < best[sampler] * LEVEL:
                level = 0
            best[sampler] = min(best[sampler], sampler.call)
        made, spent = made + calls, spent + calls * call
    return made


def take_in_slices(samplers: list[Sampler], calls: int, seconds: float) -> None:
    """Their calls begin together. Only for work that rests while its process is stopped."""
    for _ in range(calls):
        busy = random.sample(samplers, len(samplers))
        for sampler in busy:
            sampler.worker.request("time", calls=1)
        while busy:
            busy = [each for each in busy if not each.continue_call(seconds)]
