"""Where measuring happens: fresh processes that take turns on the same CPUs."""

import contextlib
import functools
import os
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.config import CPU, Case
from bot.errors import BenchmarkError, WorkerKilledError
from bot.measure import alignment, jobs, machine, schedule
from bot.measure.cgroups import Cgroups
from bot.measure.commands import Commands
from bot.measure.contender import Contender, blaming, explaining
from bot.measure.inspector import Inspector
from bot.measure.launchers import Launchers
from bot.measure.lock import host_lock
from bot.measure.model_files import Subject
from bot.measure.programs import Programs
from bot.measure.workers import Worker
from bot.model.evidence import Machine, Pair, Run
from bot.model.profile import Profile
from bot.model.progress import Progress

if TYPE_CHECKING:
    from bot.measure.gpu import Gpu
    from bot.measure.replays import Replays

MEMORY_MARGIN = 1.25
REFERENCE = "the reference"
RUNTIME_MODULE = "/onnxruntime/__init__.py"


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
        self._gpus: dict[int, Gpu | None] = {}
        self._schedules: dict[str, schedule.Schedule] = {}
        self._hints: dict[tuple[str, str], dict[str, list[int]]] = {}
        self._too_large: set[str] = set()
        self.inspector = Inspector(scratch)
        self.profiles: dict[tuple[str, bool], tuple[Profile, Profile]] = {}
        self.notes: list[str] = []
        self.programs = Programs(scratch, self._cpus)
        self._commands = Commands(self.programs)

    @property
    def machine(self) -> Machine:
        return machine.describe(len(self._cpus), [g.description for g in self._gpus.values() if g])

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
            if alignment.mismatch(**runs):  # an axis left to its default follows the other side
                self._hints[name, side] = alignment.counterparts(runs[side], runs[other])
                del self._schedules[name]
                runs = self._both(match, order)
        if error := alignment.mismatch(**runs):
            raise error
        if runs["base"].shapes != runs["head"].shapes:
            self.notes.append(f"The inputs of {name} differ in name or shape between the sides.")
        return Pair(runs["base"], runs["head"], time.perf_counter() - start)

    def alone(self, case: Case, subject: Subject) -> Run:
        if case.benchmark.command:
            return self._commands.replicate(case, {"": subject})[""]
        with self.contender(case, subject, "") as contender:
            load_time = contender.loaded["load_time"]
            plan = schedule.plan(contender.call, load_time, case.gate, schedule.ALONE)
            return self.play(case, [contender], plan)[0]

    def beside(self, case: Case, subject: Subject, reference: Subject) -> list[Run]:
        """A run of a model and one of its reference. They take turns, each of its own length."""
        with self.contender(case, subject, "") as model:
            fed = {"feed": model.feed, "fed": model.loaded["shapes"]}
            with self.contender(case, reference, REFERENCE, **fed) as other:
                plans = {
                    each: schedule.plan(each.call, 0.0, case.gate, schedule.ALONE)
                    for each in (model, other)
                }
                for _ in range(max(plans[model].turns, plans[other].turns)):
                    for each in random.sample(list(plans), 2):
                        if each.turns < plans[each].turns:
                            each.take_turn(plans[each])
                return [model.result(), other.result()]

    def try_loading(self, case: Case, subject: Subject, side: str = "") -> None:
        if case.benchmark.command:
            self._commands.run(case, subject, side)
            return
        with self.contender(case, subject, side):
            return

    def written_profiles(self, match: Match) -> tuple[Path, Path]:
        """The base's and the head's `profile`, from a run of the command on each."""
        files, name = [], match.case.benchmark.profile or ""
        for side, subject in (("base", match.base), ("head", match.head)):
            self._commands.run(match.case, subject, side)
            if not (file := subject.root / name).is_file():
                raise BenchmarkError(f"On {side}: The command wrote no {name}. Correct `profile`.")
            files.append(file)
        return files[0], files[1]

    def runtime_folder(self, case: Case, subject: Subject) -> str:
        """Empty for a function or a command that imports no onnxruntime."""
        if not subject.program:
            with self._worker(case, subject) as worker:
                return str(worker.ask("locate_runtime")["folder"])
        with contextlib.suppress(BenchmarkError):  # measuring meets it again
            self.try_loading(case, subject)
        files = self.programs.imports(case, subject) or ()
        return next((os.path.realpath(f) for f in files if f.endswith(RUNTIME_MODULE)), "")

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
        plan = schedule.plan(call, load_time, case.gate, schedule.PAIRED)
        return self._schedules.setdefault(case.name, plan)

    def play(self, case: Case, contenders: list[Contender], plan: schedule.Schedule) -> list[Run]:
        for _ in range(plan.turns):
            order = random.sample(contenders, len(contenders))
            if plan.slice and len(order) > 1 and case.provider == CPU:
                _call_in_slices(order, plan.slice)
            else:
                for contender in order:
                    contender.take_turn(plan)
        if gpu := self._gpu(case):
            self.notes += gpu.disturbances(own_processes=len(contenders))
        return [contender.result() for contender in contenders]

    def _has_room(self, match: Match, loaded: Contender) -> bool:
        """Judged from the side that is loaded, allowing for larger weights on the other."""
        growth, gpu = abs(match.head.size - match.base.size), self._gpu(match.case)
        needed = ((loaded.gpu_memory or 0) + growth) * MEMORY_MARGIN
        if gpu and (memory := gpu.memory()) and memory[1] < needed:
            return False
        return machine.free_memory(self._cgroups) >= (loaded.peak_memory() + growth) * MEMORY_MARGIN

    @contextlib.contextmanager
    def contender(
        self, case: Case, subject: Subject, side: str, **wishes: Any
    ) -> Iterator[Contender]:
        """A fresh worker, loaded and warmed up. `wishes` are added to its job."""
        job = jobs.describe(case, subject, side != "base", self._cpus, self.scratch)
        job |= {"hints": self._hints.get((case.name, side), {}), **wishes}
        if job["threads"] < case.threads:
            self.notes.append(
                f"{case.name} ran on {job['threads']} threads: no more CPUs are allowed."
            )
        with contextlib.ExitStack() as cleanup:
            with explaining(side, subject):
                if case.stored and not job["feed"]:
                    job["feed"] = self._replays.feed(case, subject, job, side != "base")
                worker = cleanup.enter_context(self._worker(case, subject))
            contender = Contender(side, worker, subject, job, self._gpu(case))
            if subject.function and self.programs.imports(case, subject) is None:
                contender.ask("log_imports")
                with blaming(side):
                    self.programs.require_own_imports(case, subject)
            yield contender
            if side != REFERENCE:
                self.inspector.visit(case, side, contender)  # once it has been measured

    @functools.cached_property
    def _replays(self) -> "Replays":
        from bot.measure.replays import Replays  # numpy is slow to import

        return Replays(self.scratch, self._worker, self.notes)

    def _worker(self, case: Case, subject: Subject) -> contextlib.AbstractContextManager[Worker]:
        if subject.function:
            return self.programs.function_worker(case, subject)
        launcher = self._launchers.get(subject.python)
        return contextlib.closing(Worker(launcher, case.benchmark.timeout))

    def _gpu(self, case: Case) -> "Gpu | None":
        if not case.on_nvidia:
            return None
        from bot.measure import gpu  # NVML's bindings are slow to import

        if (device := jobs.device(case)) not in self._gpus:
            self._gpus[device] = gpu.find(device)
        return self._gpus[device]


def _call_in_slices(contenders: list[Contender], seconds: float) -> None:
    """One call each, begun together. Only on the CPU: a device works on for a stopped process."""
    for contender in contenders:
        contender.begin_call()
    while contenders:
        contenders = [each for each in contenders if not each.continue_call(seconds)]
