"""A shell command, timed as a whole process. The sides take turns of one run each."""

import random
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from bot.build.target import Target
from bot.config import Case
from bot.errors import BenchmarkError
from bot.process import schedule, shell
from bot.process.captured_output import CapturedOutput
from bot.process.family import PeakWatch
from bot.results.evidence import Pair, Run
from bot.results.profile import Profile, after_warm_up
from bot.workloads.profile_files import read_profile
from bot.workloads.shared_context import Context
from bot.workloads.user_code import UserCode

LEAST_OVERLAP = 1.1
"""Processes are added up if together they hold so many times what the largest does."""


class Command(UserCode):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.output = CapturedOutput(context.scratch)
        """That of the last run."""
        self._warm_ups: dict[tuple[str, str], float] = {}
        self._overlapping: set[str] = set()
        """The cases whose processes add up, on either side."""
        self._profiles: dict[tuple[str, bool], list[Profile]] = {}

    def accepts(self, case: Case) -> bool:
        return bool(case.benchmark.command)

    def pair(self, base: Target, head: Target, index: int) -> Pair:
        start = time.perf_counter()
        before, after = self._take_turns([base, head])
        return Pair(before, after, time.perf_counter() - start)

    def run(self, target: Target) -> Run:
        return self._take_turns([target])[0]

    def try_once(self, target: Target) -> None:
        self._succeed(target)

    def has_profile(self, case: Case) -> bool:
        return bool(case.benchmark.profile)

    def profiles(self, base: Target, head: Target, again: bool = False) -> list[Profile]:
        # One run of a harness serves all its results.
        if (key := (head.case.source, again)) not in self._profiles:
            files = [self._written_profile(target) for target in (base, head)]
            self._profiles[key] = after_warm_up(list(map(read_profile, files)))
        return self._profiles[key]

    def execute(self, target: Target, watch: PeakWatch | None = None) -> shell.Outcome:
        settings = target.case.benchmark
        for written in filter(None, (settings.results, settings.profile)):
            _clear(target.root / written)
        self.output.holds_results = bool(settings.format and not settings.results)
        outcome = shell.run(
            settings.command or "",
            self.context.cpus[: target.case.threads],
            settings.timeout,
            self.output,
            watch,
            cwd=target.root,
            env=self.environment(target),
        )
        if not self.is_checked(target):
            self.check_imports(target)
        return outcome

    def _take_turns(self, targets: Sequence[Target]) -> list[Run]:
        slowest = max(map(self._warm_up, targets))
        outcomes: dict[str, list[shell.Outcome]] = {target.side: [] for target in targets}
        for _ in range(schedule.command_runs(slowest, targets[-1].case.gate)):
            for target in random.sample(targets, len(targets)):
                outcomes[target.side].append(self._succeed(target))
        watches = {target.side: PeakWatch() for target in targets}
        if targets[0].case.name in self._overlapping:
            for _ in range(schedule.watched_calls(slowest)):
                for target in random.sample(targets, len(targets)):
                    self._succeed(target, watches[target.side])
        return [_as_run(own, watches[side].peak) for side, own in outcomes.items()]

    def _warm_up(self, target: Target) -> float:
        """Once a side: the first run reads files from disk and compiles bytecode."""
        if (key := (target.case.name, target.side)) not in self._warm_ups:
            outcome = self._succeed(target, watch := PeakWatch())
            self._warm_ups[key] = outcome.seconds
            if watch.peak > outcome.peak_memory * LEAST_OVERLAP:
                self._overlapping.add(target.case.name)
        return self._warm_ups[key]

    def _written_profile(self, target: Target) -> Path:
        self._succeed(target)
        if not (file := target.root / (name := target.case.benchmark.profile or "")).is_file():
            raise BenchmarkError(
                f"On {target.side}: The command wrote no {name}. Correct `profile`."
            )
        return file

    def _succeed(self, target: Target, watch: PeakWatch | None = None) -> shell.Outcome:
        with target.blamed():
            if (outcome := self.execute(target, watch)).error:
                raise outcome.error
        return outcome


def _as_run(outcomes: list[shell.Outcome], together: int) -> Run:
    peak = max(statistics.median_low(outcome.peak_memory for outcome in outcomes), together)
    return Run([each.seconds for each in outcomes], [0.0] * len(outcomes), peak_memory=peak)


def _clear(file: Path) -> None:
    """What an earlier run wrote, or a commit holds, must not pass for this run's."""
    try:
        file.unlink(missing_ok=True)
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BenchmarkError(
            f"Cannot replace {file.name}: {error.strerror}. `results` and `profile` name files."
        ) from None
