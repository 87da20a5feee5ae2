"""Work that is loaded into a worker, where the two sides take short turns on the same CPUs."""

import contextlib
import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.build.target import Target
from bot.errors import WorkerKilledError
from bot.host import machine
from bot.process import schedule, turns
from bot.process.schedule import Schedule
from bot.process.turns import Sampler
from bot.results.evidence import Pair, Run
from bot.workloads import shape_mismatch
from bot.workloads.shared_context import Context
from bot.workloads.workload import Workload

MEMORY_MARGIN = 1.25


@dataclass
class Habits:
    """What a case's first pair settles, so that all its pairs are alike."""

    schedule: Schedule | None = None
    fit_together: bool = True
    shapes: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    """By side, those that it takes over from the other."""


class InWorker(Workload):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.habits: dict[str, Habits] = defaultdict(Habits)

    @abstractmethod
    def sampler(self, target: Target, **wishes: Any) -> contextlib.AbstractContextManager[Sampler]:
        """A fresh worker, loaded and warmed up. `wishes` are added to its job."""

    def job(self, target: Target) -> dict[str, Any]:
        """What every kind of worker is told."""
        case, cpus = target.case, self.context.cpus
        if (threads := min(case.threads, len(cpus))) < case.threads:
            self.context.notes.append(
                f"{case.name} ran on {threads} threads: no more CPUs are allowed."
            )
        hints = self.habits[case.name].shapes.get(target.side, {})
        return {"threads": threads, "cpus": cpus[:threads], "rows": case.rows, "hints": hints}

    def pair(self, base: Target, head: Target, index: int) -> Pair:
        start, habits = time.perf_counter(), self.habits[head.case.name]
        # The side that loads first gets other memory pages, worth about 1%, so they alternate.
        order = [base, head] if index % 2 == 0 else [head, base]
        runs = self._both(order)
        for side, other in (("head", "base"), ("base", "head")):
            if shape_mismatch.mismatch(
                **runs
            ):  # an axis left to its default follows the other side
                habits.shapes[side] = shape_mismatch.borrowed(runs[side], runs[other])
                habits.schedule = None
                runs = self._both(order)
        if error := shape_mismatch.mismatch(**runs):
            raise error
        if runs["base"].shapes != runs["head"].shapes:
            self.context.notes.append(
                f"The inputs of {head.case.name} differ in name or shape between the sides."
            )
        return Pair(runs["base"], runs["head"], time.perf_counter() - start)

    def run(self, target: Target) -> Run:
        with self.sampler(target) as sampler:
            return self.play([target], [sampler], plan_alone(target, sampler))[0]

    def try_once(self, target: Target) -> None:
        with self.sampler(target):
            pass

    def play(self, targets: Sequence[Target], samplers: list[Sampler], plan: Schedule) -> list[Run]:
        turns.take(dict.fromkeys(samplers, plan))
        return list(map(self.result, targets, samplers))

    def result(self, target: Target, sampler: Sampler) -> Run:
        sizes = {"peak_memory": sampler.peak_memory(), "model_size": target.size}
        phases = {name: phase for name, phase in sampler.phases.items() if name}
        known: dict[str, Any] = sampler.loaded | sizes | {"phases": phases}
        return Run(sampler.samples, sampler.waits, rows=target.case.rows or 0, **known)

    def has_room(self, loaded: Sampler, target: Target, growth: int) -> bool:
        """For a side that is that many bytes larger than the one which is loaded."""
        needed = (loaded.peak_memory() + growth) * MEMORY_MARGIN
        return machine.free_memory(self.context.cgroups) >= needed

    def _both(self, order: list[Target]) -> dict[str, Run]:
        habits, runs = self.habits[name := order[0].case.name], None
        if habits.fit_together:
            with contextlib.suppress(WorkerKilledError):  # alone, it may fit
                runs = self._together(order)
        if not runs:
            runs = [run for target in order for run in self._together([target])]
            habits.fit_together = False
            self.context.notes.append(
                f"Both sides of {name} do not fit in memory, so they ran in turn."
            )
        return {target.side: run for target, run in zip(order, runs, strict=True)}

    def _together(self, targets: list[Target]) -> list[Run]:
        """Empty if there is no room for the second."""
        case = targets[0].case
        habits, samplers = self.habits[case.name], list[Sampler]()
        with contextlib.ExitStack() as running:
            for target in targets:
                growth = abs(target.size - targets[0].size)
                if samplers and not (habits.schedule or self.has_room(samplers[0], target, growth)):
                    return []
                samplers.append(running.enter_context(self.sampler(target)))
            call = max(sampler.call for sampler in samplers)
            load_time = min(sampler.loaded["load_time"] for sampler in samplers)
            habits.schedule = habits.schedule or schedule.plan(call, load_time, case)
            return self.play(targets, samplers, habits.schedule)


def plan_alone(target: Target, sampler: Sampler) -> Schedule:
    call = sampler.call
    return schedule.plan(call, sampler.loaded["load_time"], target.case, schedule.alone(call))
