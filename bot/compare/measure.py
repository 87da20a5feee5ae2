"""Carries out a plan."""

import contextlib
import functools
import importlib
import os
import time
from collections.abc import Sequence

from bot.compare import plan, skipped_sizes
from bot.compare.caveats import calls_behind_passes, caveats, unknown_parts
from bot.compare.confirm import screen_and_confirm
from bot.compare.plan import Entry, Paired, Plan
from bot.compare.reported_parts import discover
from bot.compare.rounds import Rounds, Trial
from bot.compare.skipped_sizes import SkippedError, SkippedSizes
from bot.compare.soak import Soaker
from bot.compare.without_base import WithoutBase
from bot.config import Case
from bot.errors import BenchmarkError, TimedOutError
from bot.explain.quality import QualityCheck
from bot.explain.slowdown import Explainer
from bot.results.evidence import Evidence, Measurement, Pair
from bot.results.findings import Finding
from bot.results.matrix import Job
from bot.results.metrics import METRICS, QUALITY
from bot.results.report import Report
from bot.stats import metric_values
from bot.stats.sequential import SCREENING
from bot.workloads.registry import Workloads


class Executor:
    def __init__(self, workloads: Workloads) -> None:
        self.workloads, self.skipped = workloads, SkippedSizes(workloads)
        self.rounds = Rounds(workloads.next_round, workloads.context.progress)
        self._scores: list[Measurement] = []

    def report(
        self,
        planned: Plan,
        asked: Sequence[Case],
        labels: tuple[str, str | None, str],
        budget: float,
        job: Job,
    ) -> Report:
        """`labels` are the config's, the base's and the head's."""
        context, evidence, findings = (
            self.workloads.context,
            list[Evidence](),
            list(planned.findings),
        )
        if planned.cases:
            with context.exclusive():
                deadline = time.monotonic() + budget
                planned = discover(planned, self.workloads)
                evidence, findings = self._measure(planned, deadline, job.share)
        findings += unknown_parts(asked, planned)
        measurements = [
            Measurement(case.benchmark, metric, value, METRICS[metric].unit)
            for case in evidence
            for metric, value in metric_values.summarize(case.head_runs).items()
        ] + self._scores
        notes = list(dict.fromkeys(self.notes + caveats(planned.cases, evidence)))
        return Report(*labels, context.machine, findings, measurements, evidence, notes, job=job)

    @property
    def notes(self) -> list[str]:
        return self.workloads.context.notes + self.skipped.notes

    def trial(self, sides: Paired) -> Trial[Pair]:
        case = sides.head.case
        return Trial(case.name, case.source, functools.partial(self.skipped.pair, sides))

    def _soaker(self, sides: Paired) -> Soaker | None:
        workload = self.workloads.of(sides.head.case)
        with contextlib.suppress(BenchmarkError):  # measuring meets it again
            if workload.holds_state(sides.base, sides.head):
                return functools.partial(workload.soak, sides.base, sides.head)
        return None

    def _measure(
        self, planned: Plan, deadline: float, share: float
    ) -> tuple[list[Evidence], list[Finding]]:
        trials = {self.trial(sides): sides for sides in planned.paired}
        for sides in planned.paired:
            self.workloads.of(sides.head.case).expect(sides.head, SCREENING.looks.first)
        if trials:
            _load_scipy()
        gates = {trial: sides.head.case.gate for trial, sides in trials.items()}
        soakers = {t: each for t, sides in trials.items() if (each := self._soaker(sides))}
        judged = screen_and_confirm(gates, self.rounds, deadline - time.monotonic(), share, soakers)
        stateful = (each for trial, each in zip(trials, judged, strict=True) if trial in soakers)
        self.workloads.context.notes += calls_behind_passes(stateful)
        evidence, entries, left = [], list[Entry](), deadline - time.monotonic()
        for (trial, sides), (own, findings) in zip(trials.items(), judged, strict=True):
            if excused := trial.error and _excused(sides, trial.error, own):
                entries += excused
                continue
            evidence.append(own)
            workload = self.workloads.of(sides.head.case)
            explainer = Explainer(workload, sides.base, sides.head, soaks=own.soak_rerun)
            entries += explainer.explain(findings, has_time=time.monotonic() < deadline)
            if not trial.error:
                entries += QualityCheck(workload, sides.head, self._scores).against(sides.base)
        rest = Plan.of([*planned.findings, *planned.alone, *entries])
        # Explaining takes none of their time, or it could change their verdicts.
        alone = WithoutBase(self.workloads, self.rounds, self.skipped, time.monotonic() + left)
        more, findings = alone.measure(rest.alone)
        for entry in (e for e in rest.alone if e.target.case.name not in alone.errors):
            check = QualityCheck(self.workloads.of(entry.target.case), entry.target, self._scores)
            findings += check.alone(checks_limit=not entry.has_base)
        standing = [finding for finding in rest.findings if finding.benchmark not in alone.errors]
        # A score that fails takes the place of the plan's finding that it is unchanged.
        scored = {(f.benchmark, f.metric) for f in findings if f.metric == QUALITY}
        standing = [f for f in standing if (f.benchmark, f.metric) not in scored]
        return evidence + more, standing + findings


def _excused(sides: Paired, error: BenchmarkError, evidence: Evidence) -> list[Entry]:
    """What stands in for a failure that is no fault of the head."""
    case = sides.head.case
    if isinstance(error, SkippedError):
        return [skipped_sizes.finding(case.name, error)]
    if error.side == "base" and isinstance(error, TimedOutError) and case.is_larger_size:
        return plan.added(sides.head, "New at this size: the base is past the time limit.")
    is_new = error.side == "base" and sides.may_be_new and not evidence.screening
    return plan.added(sides.head, plan.CANNOT_RUN) if is_new else []


def _load_scipy() -> None:
    """While the launchers start, and without the BLAS threads that spin at first."""
    theirs = os.environ.copy()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    importlib.import_module("scipy.special")
    del os.environ["OPENBLAS_NUM_THREADS"]
    os.environ.update(theirs)
