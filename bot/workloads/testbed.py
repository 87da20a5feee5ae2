"""Where measuring happens: fresh processes that take turns on the same CPUs."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.build.target import Subject
from bot.config import CPU, Case
from bot.errors import BenchmarkError, WorkerKilledError
from bot.host import machine
from bot.host.cgroups import Cgroups
from bot.host.lock import host_lock
from bot.process import schedule, turns
from bot.process.launchers import Launchers
from bot.process.sampler import Contender
from bot.progress import Progress
from bot.results.evidence import Machine, Pair, Run
from bot.results.profile import Profile
from bot.workloads import input_shapes
from bot.workloads.command import Commands
from bot.workloads.in_worker import Starter
from bot.workloads.onnx.inspection import Inspector

MEMORY_MARGIN = 1.25
REFERENCE = "the reference"


@dataclass(frozen=True)
class Match:
    """A case with both its sides."""

    case: Case
    base: Subject
    head: Subject
    may_be_new: bool = False
    """The base's config lacks this function or command, so the base may be unable to run it."""


class Bench:
    def __init__(self, launchers: Launchers, scratch: Path) -> None:
        self._launchers, self.scratch = launchers, scratch
        self._cgroups = Cgroups()
        self._cpus = machine.usable_cpus(self._cgroups)
        self._schedules: dict[str, schedule.Schedule] = {}
        self._hints: dict[tuple[str, str], dict[str, list[int]]] = {}
        self._too_large: set[str] = set()
        self.inspector = Inspector(scratch)
        self.profiles: dict[tuple[str, bool], tuple[Profile, Profile]] = {}
        self.notes: list[str] = []
        self._starter = Starter(launchers, scratch, self._cpus, self.notes)
        self.programs = self._starter.programs
        self._commands = Commands(self.programs)

    @property
    def machine(self) -> Machine:
        return machine.describe(gpu.description for gpu in self._starter.gpus.values() if gpu)

    @contextlib.contextmanager
    def exclusive(self, progress: Progress) -> Iterator[None]:
        with host_lock(progress):
            watch = machine.Watch(self._cgroups)
            yield
            self.notes += watch.disturbances()

    def expect(self, matches: Sequence[Match], rounds: int) -> None:
        """Start Laggard's own launchers for that many rounds, in the background."""
        if any(match.case.is_model and match.head.python is None for match in matches):
            self._launchers.start(None, rounds)

    def next_round(self) -> None:
        """Call between two replicates of a case."""
        self._launchers.next_round()

    def pair(self, match: Match, index: int) -> Pair:
        start, name = time.perf_counter(), match.case.name
        if match.case.benchmark.command:
            runs = self._commands.replicate(match.case, {"base": match.base, "head": match.head})
            return Pair(runs["base"], runs["head"], time.perf_counter() - start)
        # The side that loads first gets other memory pages, worth about 1%, so they alternate.
        order = ["base", "head"] if index % 2 == 0 else ["head", "base"]
        runs = self._both(match, order)
        for side, other in (("head", "base"), ("base", "head")):
            if input_shapes.mismatch(**runs):  # an axis left to its default follows the other side
                self._hints[name, side] = input_shapes.counterparts(runs[side], runs[other])
                del self._schedules[name]
                runs = self._both(match, order)
        if error := input_shapes.mismatch(**runs):
            raise error
        if runs["base"].shapes != runs["head"].shapes:
            self.notes.append(f"The inputs of {name} differ in name or shape between the sides.")
        return Pair(runs["base"], runs["head"], time.perf_counter() - start)

    def alone(self, case: Case, subject: Subject) -> Run:
        if case.benchmark.command:
            return self._commands.replicate(case, {"": subject})[""]
        with self.contender(case, subject, "") as contender:
            return self.play(case, [contender], _plan_alone(case, contender))[0]

    def beside(self, case: Case, subject: Subject, reference: Subject) -> list[Run]:
        """A run of a model and one of its reference. They take turns, each of its own length."""
        with self.contender(case, subject, "") as model:
            fed = {"feed": model.feed, "fed": model.loaded["shapes"]}
            with self._starter.contender(case, reference, REFERENCE, **fed) as other:
                turns.take({each: _plan_alone(case, each) for each in (model, other)})
                return [model.result(), other.result()]

    def try_loading(self, case: Case, subject: Subject, side: str = "") -> None:
        if case.benchmark.command:
            self._commands.run(case, subject, side)
            return
        with self.contender(case, subject, side):
            return

    def written_profiles(self, match: Match) -> tuple[Path, Path]:
        """The base's and the head's `profile`, from a run of the command on each."""
        written = self._commands.written_profile
        return written(match.case, match.base, "base"), written(match.case, match.head, "head")

    def runtime_folder(self, case: Case, subject: Subject) -> str:
        """Empty for a function or a command that imports no onnxruntime."""
        if subject.program:
            with contextlib.suppress(BenchmarkError):  # measuring meets it again
                self.try_loading(case, subject)
        return self._starter.runtime_folder(case, subject)

    def fits_both(self, match: Match) -> bool:
        """Whether the sides have been in memory together."""
        return match.case.name not in self._too_large

    def _both(self, match: Match, order: Sequence[str]) -> dict[str, Run]:
        name = match.case.name
        if name not in self._too_large:
            with contextlib.suppress(WorkerKilledError):  # alone, it may fit
                if runs := self._together(match, order):
                    return runs
        runs = {side: self._apart(match, side) for side in order}
        self._too_large.add(name)
        self.notes.append(f"Both sides of {name} do not fit in memory, so they ran in turn.")
        return runs

    def _together(self, match: Match, order: Sequence[str]) -> dict[str, Run] | None:
        case = match.case
        with self.contender(case, getattr(match, order[0]), order[0]) as first:
            if case.name not in self._schedules and not self._has_room(match, first):
                return None
            with self.contender(case, getattr(match, order[1]), order[1]) as second:
                both = [first, second]
                return dict(zip(order, self.play(case, both, self._plan(case, both)), strict=True))

    def _apart(self, match: Match, side: str) -> Run:
        with self.contender(match.case, getattr(match, side), side) as contender:
            return self.play(match.case, [contender], self._plan(match.case, [contender]))[0]

    def _plan(self, case: Case, contenders: list[Contender]) -> schedule.Schedule:
        """Made once a case, so that all its pairs are alike."""
        call = max(contender.call for contender in contenders)
        load_time = min(contender.loaded["load_time"] for contender in contenders)
        plan = schedule.plan(call, load_time, case, schedule.PAIRED)
        return self._schedules.setdefault(case.name, plan)

    def play(self, case: Case, contenders: list[Contender], plan: schedule.Schedule) -> list[Run]:
        # A device works on for a stopped process, and so does a function's sleep or request.
        if plan.slice and contenders[1:] and case.provider == CPU:
            turns.take_in_slices(contenders, plan.turns, plan.slice)
        else:
            turns.take(dict.fromkeys(contenders, plan))
        if gpu := self._starter.gpu(case):
            self.notes += gpu.disturbances(own_processes=len(contenders))
        return [contender.result() for contender in contenders]

    def _has_room(self, match: Match, loaded: Contender) -> bool:
        """Judged from the side that is loaded, allowing for larger weights on the other."""
        growth, gpu = abs(match.head.size - match.base.size), self._starter.gpu(match.case)
        needed = ((loaded.gpu_memory or 0) + growth) * MEMORY_MARGIN
        if gpu and (memory := gpu.memory()) and memory[1] < needed:
            return False
        return machine.free_memory(self._cgroups) >= (loaded.peak_memory() + growth) * MEMORY_MARGIN

    @contextlib.contextmanager
    def contender(
        self, case: Case, subject: Subject, side: str, **wishes: Any
    ) -> Iterator[Contender]:
        """A fresh worker, loaded and warmed up. `wishes` are added to its job."""
        hints = self._hints.get((case.name, side), {})
        with self._starter.contender(case, subject, side, hints=hints, **wishes) as contender:
            yield contender
            self.inspector.visit(case, side, contender)  # once it has been measured


def _plan_alone(case: Case, contender: Contender) -> schedule.Schedule:
    call = contender.call
    return schedule.plan(call, contender.loaded["load_time"], case, schedule.alone(call))
