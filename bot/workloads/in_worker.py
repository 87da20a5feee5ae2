"""Work that is loaded into a worker, where the two sides take short turns on the same CPUs."""

import contextlib
import math
import random
import statistics
import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bot.build.target import Target
from bot.errors import WorkerKilledError
from bot.host import gpu, machine
from bot.process import schedule, soak, turns
from bot.process.schedule import Schedule
from bot.process.turns import Sampler
from bot.results.evidence import Pair, Run
from bot.stats import metric_values
from bot.stats.soak import condense, leaks
from bot.workloads import shape_mismatch
from bot.workloads.shared_context import Context
from bot.workloads.workload import Workload

MEMORY_MARGIN = 1.25
PATIENCE = 2
"""How many times its usual limit a first soak may last, to see whether growth stops."""


@dataclass
class Habits:
    """What a case's first pair settles, so that all its pairs are alike."""

    schedule: Schedule | None = None
    warm_up: int | None = None
    call: float = math.inf
    """The slower side's usual time, in the pair that was least disturbed."""
    soak_length: soak.Length | None = None
    fit_together: bool = True
    shapes: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    """By side, those that it takes over from the other."""


class InWorker(Workload):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.habits: dict[str, Habits] = defaultdict(Habits)

    @abstractmethod
    def sampler(self, target: Target, **wishes: Any) -> contextlib.AbstractContextManager[Sampler]:
        """A fresh worker, loaded. `wishes` are added to its job."""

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
        usual = map(metric_values.undisturbed, runs.values())
        habits.call = min(habits.call, max(map(statistics.median, usual)))
        return Pair(runs["base"], runs["head"], time.perf_counter() - start)

    def holds_state(self, base: Target, head: Target) -> bool:
        """The same runtime treats both sides alike, however long it runs."""
        return not self.share_runtime(base, head)

    def soak(self, base: Target, head: Target, index: int, seconds: float) -> Pair:
        start, habits = time.perf_counter(), self.habits[head.case.name]
        targets, order = [base, head], 1 if index % 2 == 0 else -1
        length = habits.soak_length or soak.plan(habits.call, seconds / 2)
        groups = [targets[::order]] if habits.fit_together else [[t] for t in targets[::order]]
        runs, memory = list[Run](), list[list[int]]()
        for group in groups:
            with contextlib.ExitStack() as running:
                samplers = [running.enter_context(self.sampler(target)) for target in group]
                self.warm_up(head.case.name, samplers)
                soaking = soak.Soaking(samplers, length.step)
                is_first = habits.soak_length is None
                soaking.go_on(length.steps, seconds if is_first else math.inf)
                length = habits.soak_length = soaking.length
                self.settle(samplers)
                runs += map(self.result, group, samplers)
                sizes = list(map(list, soaking.memory))
                if is_first and samplers[1:] and _stops_growing(soaking, seconds * PATIENCE):
                    sizes = [[0] * len(own) for own in sizes]
                memory += sizes
        before, after = _alike(runs)[::order] if groups[1:] else runs[::order]
        whole = Pair(before, after, time.perf_counter() - start)
        return condense(whole, memory[::order], length.calls)

    def run(self, target: Target) -> Run:
        with self.sampler(target) as sampler:
            self.warm_up(target.case.name, [sampler])
            return self.play([target], [sampler], plan_alone(target, sampler))[0]

    def try_once(self, target: Target) -> None:
        with self.sampler(target):
            pass

    def warm_up(self, name: str, samplers: list[Sampler]) -> None:
        """Every process of a case gets the same calls, so that its state is the same."""
        habits = self.habits[name]
        if habits.warm_up is None and any(sampler.gpus for sampler in samplers):
            habits.warm_up = turns.warm_up_until_level(samplers)
            return
        if habits.warm_up is None:
            habits.warm_up = schedule.warm_up_calls(max(sampler.call for sampler in samplers))
        for sampler in samplers if habits.warm_up else ():
            sampler.warm_up(habits.warm_up)

    def settle(self, samplers: list[Sampler]) -> None:
        """After their last turn: the corrections that are decided for both sides at once."""
        gpus = {each.description: each for sampler in samplers for each in sampler.gpus}
        for sampler in samplers if gpus else ():
            sampler.forget_waits()  # a GPU works on while its process waits for a CPU
        for description, each in gpus.items():
            self.context.gpus += [description] * (description not in self.context.gpus)
            self.context.notes += each.disturbances(own_processes=len(samplers))

    def play(self, targets: Sequence[Target], samplers: list[Sampler], plan: Schedule) -> list[Run]:
        turns.take(dict.fromkeys(samplers, plan))
        self.settle(samplers)
        return list(map(self.result, targets, samplers))

    def result(self, target: Target, sampler: Sampler) -> Run:
        sizes = {"peak_memory": sampler.peak_memory(), "model_size": target.size}
        phases = {name: phase for name, phase in sampler.phases.items() if name}
        known: dict[str, Any] = (
            sampler.loaded | sizes | {"phases": phases, "sliced": sampler.is_sliced}
        )
        return Run(sampler.samples, sampler.waits, rows=target.case.rows or 0, **known)

    def has_room(self, loaded: Sampler, target: Target, growth: int) -> bool:
        """For a side that is that many bytes larger than the one which is loaded."""
        free = gpu.free_memory() if loaded.gpus else {}
        for uuid, taken in loaded.gpu_memory.items():
            if free.get(uuid, math.inf) < (taken + growth) * MEMORY_MARGIN:
                return False
        needed = (loaded.peak_memory() + growth) * MEMORY_MARGIN
        return machine.free_memory(self.context.cgroups) >= needed

    def _both(self, order: list[Target]) -> dict[str, Run]:
        habits, runs = self.habits[name := order[0].case.name], None
        seed = random.getrandbits(32)
        if habits.fit_together:
            with contextlib.suppress(WorkerKilledError):  # alone, it may fit
                runs = self._together(order, seed)
        if not runs:
            runs = _alike([run for target in order for run in self._together([target], seed)])
            habits.fit_together = False
            self.context.notes.append(
                f"Both sides of {name} do not fit in memory, so they ran in turn."
            )
        return {target.side: run for target, run in zip(order, runs, strict=True)}

    def _together(self, targets: list[Target], seed: int) -> list[Run]:
        """Empty if there is no room for the second."""
        case = targets[0].case
        habits, samplers = self.habits[case.name], list[Sampler]()
        with contextlib.ExitStack() as running:
            for target in targets:
                growth = abs(target.size - targets[0].size)
                if samplers and not (habits.schedule or self.has_room(samplers[0], target, growth)):
                    return []
                samplers.append(running.enter_context(self.sampler(target)))
            self.warm_up(case.name, samplers)
            call = max(sampler.call for sampler in samplers)
            load_time = min(sampler.loaded["load_time"] for sampler in samplers)
            habits.schedule = habits.schedule or schedule.plan(call, load_time, case)
            return self.play(targets, samplers, replace(habits.schedule, seed=seed))


def _stops_growing(soaking: soak.Soaking, seconds: float) -> bool:
    """Goes on while one side outgrows the other, to give a cache the time to fill."""
    steps = max(soaking.length.steps // 2, 1)
    while len(set(leaks(soaking.memory, soaking.length.calls))) > 1:
        if soaking.seconds > seconds or soaking.is_full:
            return False
        soaking.go_on(steps, seconds)
    return True


def _alike(runs: list[Run]) -> list[Run]:
    """For sides that ran one after the other: unless both have waits, neither does."""
    if all(any(run.waits) for run in runs):
        return runs
    return [replace(run, waits=[0.0] * len(run.waits)) for run in runs]


def plan_alone(target: Target, sampler: Sampler) -> Schedule:
    call = sampler.call
    return schedule.plan(call, sampler.loaded["load_time"], target.case, schedule.alone(call))
