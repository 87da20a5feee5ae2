"""Times whole processes. The sides take turns of one run each."""

import random
import statistics
from collections.abc import Mapping
from pathlib import Path

from bot.build.target import Subject
from bot.config import Case
from bot.errors import BenchmarkError
from bot.process import schedule
from bot.process.sampler import blaming
from bot.results.evidence import Run
from bot.workloads.user_code import Outcome, Programs


class Commands:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._warm_ups: dict[tuple[str, str], float] = {}

    def replicate(self, case: Case, sides: Mapping[str, Subject]) -> dict[str, Run]:
        slowest = max(self._warm_up(case, subject, side) for side, subject in sides.items())
        outcomes: dict[str, list[Outcome]] = {side: [] for side in sides}
        for _ in range(schedule.command_runs(slowest, case.gate)):
            for side in random.sample(list(sides), len(sides)):
                outcomes[side].append(self.run(case, sides[side], side))
        return {side: _as_run(found) for side, found in outcomes.items()}

    def _warm_up(self, case: Case, subject: Subject, side: str) -> float:
        """Once a side: the first run reads files from disk and compiles bytecode."""
        if (case.name, side) not in self._warm_ups:
            self._warm_ups[case.name, side] = self.run(case, subject, side).seconds
        return self._warm_ups[case.name, side]

    def written_profile(self, case: Case, subject: Subject, side: str) -> Path:
        self.run(case, subject, side)
        if not (file := subject.root / (name := case.benchmark.profile or "")).is_file():
            raise BenchmarkError(f"On {side}: The command wrote no {name}. Correct `profile`.")
        return file

    def run(self, case: Case, subject: Subject, side: str) -> Outcome:
        with blaming(side):
            outcome = self._programs.run(case, subject)
            if outcome.error:
                raise outcome.error
        return outcome


def _as_run(outcomes: list[Outcome]) -> Run:
    peak = statistics.median_low(outcome.peak_memory for outcome in outcomes)
    return Run([each.seconds for each in outcomes], [0.0] * len(outcomes), peak_memory=peak)
