"""Measures the cases that have no other side to be compared with, and checks their limits."""

import functools
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.compare import skipped_sizes
from bot.compare.plan import Alone
from bot.compare.planner import REFERENCE
from bot.compare.rounds import OUT_OF_TIME, Rounds, Trial
from bot.compare.skipped_sizes import SkippedSizes
from bot.errors import BenchmarkError
from bot.results.evidence import Evidence, Run
from bot.results.findings import Finding, Verdict
from bot.stats.verdicts import check_limits
from bot.workloads.registry import Workloads

PROCESSES = 4


@dataclass(frozen=True)
class Runs:
    """A case's own, then that of any reference. Neither, if it was only tried."""

    runs: list[Run]
    seconds: float


@dataclass
class WithoutBase:
    workloads: Workloads
    rounds: Rounds
    skipped: SkippedSizes
    deadline: float
    errors: dict[str, BenchmarkError] = field(default_factory=dict)
    """By the name of a case or of its reference."""

    def measure(self, entries: Sequence[Alone]) -> tuple[list[Evidence], list[Finding]]:
        """A limit is broken only if a second set of processes breaks it too."""
        evidence = self._gather(entries)
        first = _broken([entry for entry in entries if not entry.has_base], evidence)
        names = {name for name, _ in first}
        suspects = [entry for entry in entries if entry.target.case.name in names]
        rerun = self._gather(suspects)
        confirmed = [
            replace(finding, confirmed=finding.verdict is Verdict.SLOWER)
            for key, finding in _broken(suspects, rerun).items()
            if key in first
        ]
        failures = [skipped_sizes.finding(name, error) for name, error in self.errors.items()]
        return list((evidence | rerun).values()), failures + confirmed

    def _gather(self, entries: Sequence[Alone]) -> dict[str, Evidence]:
        trials = {
            Trial(case.name, case.source, functools.partial(self._run, entry)): entry
            for entry in entries
            for case in [entry.target.case]
        }

        def is_finished(trial: Trial[Runs]) -> bool:
            is_spent = trial.seconds >= (trials[trial].target.case.gate.budget or math.inf)
            return is_spent or len(trial.results) == (PROCESSES if trials[trial].is_timed else 1)

        budget = self.deadline - time.monotonic()
        self.rounds.run("Measuring", list(trials), is_finished, PROCESSES, budget)
        evidence = {}
        for trial, entry in trials.items():
            runs = [result.runs for result in trial.results]
            if trial.error or not runs:
                self.errors[trial.name] = trial.error or BenchmarkError(OUT_OF_TIME)
            elif entry.is_timed:
                references = [run for each in runs for run in each[1:]]
                own = [each[0] for each in runs]
                evidence[trial.name] = Evidence(trial.name, alone=own, reference=references)
        return evidence

    def _run(self, entry: Alone, _index: int) -> Runs:
        start, target, runs = time.monotonic(), entry.target, list[Run]()
        with self.skipped.skipping(target.case, lambda _: True):
            if entry.is_timed:
                runs = self._beside_reference(entry) or [self.workloads.of(target.case).run(target)]
            else:
                self.workloads.of(target.case).try_once(target)
        return Runs(runs, time.monotonic() - start)

    def _beside_reference(self, entry: Alone) -> list[Run]:
        """Empty if there is none that works."""
        if not (reference := entry.reference) or reference.case.name in self.errors:
            return []
        try:
            with self.skipped.skipping(reference.case, lambda side: side == REFERENCE):
                return self.workloads.of(entry.target.case).run_beside(entry.target, reference)
        except BenchmarkError as error:
            if error.side != REFERENCE and not isinstance(error, skipped_sizes.SkippedError):
                raise
            self.errors[reference.case.name] = error
        return []


def _broken(entries: list[Alone], evidence: dict[str, Evidence]) -> dict[tuple[str, str], Finding]:
    return {
        (case.name, finding.metric): finding
        for entry in entries
        if (case := entry.target.case).name in evidence
        for finding in check_limits(case.name, evidence[case.name].alone, case.gate)
    }
