"""From a lineup to a report."""

import functools
import importlib
import math
import os
import time
from dataclasses import replace

from bot.analysis import metrics, sequential, verdicts
from bot.config import Case
from bot.errors import BenchmarkError
from bot.flows.caveats import caveats
from bot.flows.explaining import explain
from bot.flows.lineup import Lineup
from bot.measure.bench import Bench
from bot.measure.model_files import Subject
from bot.model.evidence import Evidence, Measurement, Run
from bot.model.findings import Verdict
from bot.model.job import Job
from bot.model.metrics import METRICS
from bot.model.progress import Progress
from bot.model.report import Report

PROCESSES_ALONE = 4


def measure(
    lineup: Lineup,
    bench: Bench,
    budget: float,
    progress: Progress,
    labels: tuple[str, str | None, str],
    job: Job,
) -> Report:
    """`labels` are the config's, the base's and the head's."""
    evidence = []
    if lineup.matches or lineup.alone or lineup.untried:
        with bench.exclusive(progress):
            deadline = time.monotonic() + budget
            evidence += _compare(lineup, bench, deadline, progress, job.share)
            evidence += _measure_alone(lineup, bench, deadline, progress)
    measurements = [
        Measurement(case.benchmark, metric, value, METRICS[metric].unit)
        for case in evidence
        for metric, value in metrics.summarize(case.head_runs).items()
    ]
    notes = list(dict.fromkeys(bench.notes + caveats(lineup, evidence)))
    return Report(*labels, bench.machine, lineup.findings, measurements, evidence, notes, job=job)


def _compare(
    lineup: Lineup, bench: Bench, deadline: float, progress: Progress, share: float
) -> list[Evidence]:
    inquiries = [
        sequential.Inquiry(Evidence(m.case.name), m.case.gate, functools.partial(bench.pair, m))
        for m in lineup.matches
    ]
    if inquiries:
        bench.expect(lineup.matches, rounds=sequential.SCREENING.looks.first)
        _load_scipy()
    sequential.investigate(
        inquiries, deadline - time.monotonic(), bench.next_round, progress, share
    )
    for match, inquiry in zip(lineup.matches, inquiries, strict=True):
        has_time = time.monotonic() < deadline
        lineup.findings += explain(inquiry.findings, match, bench, progress, has_time)
    return [inquiry.evidence for inquiry in inquiries]


def _load_scipy() -> None:
    """While the launchers start, and without the BLAS threads that spin at first."""
    theirs = os.environ.copy()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    importlib.import_module("scipy.special")
    del os.environ["OPENBLAS_NUM_THREADS"]
    os.environ.update(theirs)


def _measure_alone(
    lineup: Lineup, bench: Bench, deadline: float, progress: Progress
) -> list[Evidence]:
    for case, subject in lineup.untried:
        try:
            _require_time(deadline)
            bench.try_loading(case, subject)
        except BenchmarkError as error:
            lineup.add_failure(case, error)
    # Where there is a base, a limit that the head breaks may not be the head's doing.
    have_base = {f.benchmark for f in lineup.findings if f.verdict is not Verdict.ADDED}
    evidence = []
    for index, (case, subject) in enumerate(lineup.alone):
        progress(f"Measuring {case.name}", index / len(lineup.alone))
        try:
            runs = _runs(case, subject, bench, deadline)
            if case.name not in have_base and (
                suspects := verdicts.check_limits(case.name, runs, case.gate)
            ):
                runs = _runs(case, subject, bench, deadline)
                lineup.findings += [
                    replace(finding, confirmed=finding.verdict is Verdict.SLOWER)
                    for finding in verdicts.check_limits(case.name, runs, case.gate)
                    if any(finding.metric == suspect.metric for suspect in suspects)
                ]
            evidence.append(Evidence(case.name, alone=runs))
        except BenchmarkError as error:
            lineup.add_failure(case, error)
    return evidence


def _runs(case: Case, subject: Subject, bench: Bench, deadline: float) -> list[Run]:
    _require_time(deadline)
    until = min(deadline, time.monotonic() + (case.gate.budget or math.inf))
    runs = [bench.alone(case, subject)]
    while len(runs) < PROCESSES_ALONE and time.monotonic() < until:
        runs.append(bench.alone(case, subject))
    return runs


def _require_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise BenchmarkError(sequential.OUT_OF_TIME)
