"""Keeps two workers taking turns for seconds, and watches their memory."""

import math
import time
from dataclasses import dataclass, replace

from bot.process import family, turns
from bot.process.schedule import Schedule
from bot.process.turns import Sampler

SHORTEST = 1.5  # seconds a side
WANTED_CALLS, MOST_CALLS, MOST_SAMPLES = 2500, 200_000, 4000
TURN, STEPS = 0.008, 24
MOST_GROWTH = 500_000_000


@dataclass(frozen=True)
class Length:
    """A soak is so many steps of equally many calls. Memory is read after each."""

    step: Schedule
    steps: int

    @property
    def calls(self) -> int:
        return self.steps * self.step.turns * self.step.kept * self.step.repeats


def plan(call: float, seconds: float) -> Length:
    """For both sides in at most `seconds`. No call is dropped, as any may be the one to stall."""
    own = min(max(WANTED_CALLS * call, SHORTEST), seconds / 2)
    calls = max(min(int(own / call), MOST_CALLS), 1)
    steps, repeats = min(STEPS, calls), math.ceil(calls / MOST_SAMPLES)
    samples = max(round(calls / steps / repeats), 1)
    count = min(math.ceil(samples * repeats * call / TURN), samples)
    return Length(Schedule(count, 0, round(samples / count), repeats=repeats), steps)


class Soaking:
    def __init__(self, samplers: list[Sampler], step: Schedule) -> None:
        self._samplers, self._start = samplers, time.perf_counter()
        self.length = Length(step, 0)
        """So far."""
        self.memory = [[_allocated(sampler)] for sampler in samplers]

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    @property
    def is_full(self) -> bool:
        return any(sizes[-1] - sizes[0] > MOST_GROWTH for sizes in self.memory)

    def go_on(self, steps: int, seconds: float = math.inf) -> None:
        """Where `seconds` limits the whole, so does memory, which a leak could use up."""
        for _ in range(steps):
            turns.take(dict.fromkeys(self._samplers, self.length.step))
            self.length = replace(self.length, steps=self.length.steps + 1)
            for sizes, sampler in zip(self.memory, self._samplers, strict=True):
                sizes.append(_allocated(sampler))
            if self.seconds > seconds or (seconds < math.inf and self.is_full):
                return


def _allocated(sampler: Sampler) -> int:
    return family.allocated(sampler.worker.processes())
