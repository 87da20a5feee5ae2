"""From a lineup to a report."""

import functools
import importlib
import os
import time

from bot.compare.caveats import caveats
from bot.compare.discovery import discover
from bot.compare.plan import Lineup
from bot.compare.replicates import Replicates
from bot.compare.without_base import Alone
from bot.explain.slowdown import explain
from bot.progress import Progress
from bot.results.evidence import Evidence, Measurement
from bot.results.matrix import Job
from bot.results.metrics import METRICS
from bot.results.report import Report
from bot.stats import metrics, sequential
from bot.workloads.testbed import Bench


def measure(
    lineup: Lineup,
    bench: Bench,
    budget: float,
    progress: Progress,
    labels: tuple[str, str | None, str],
    job: Job,
) -> Report:
    """`labels` are the config's, the base's and the head's."""
    evidence, replicates = [], Replicates(bench, lineup)
    if lineup.matches or lineup.alone or lineup.untried:
        with bench.exclusive(progress):
            deadline = time.monotonic() + budget
            discover(lineup, replicates.harnesses, progress)
            evidence += _compare(lineup, replicates, deadline, progress, job.share)
            evidence += Alone(lineup, replicates, deadline, progress).measure()
    lineup.require_picked()
    measurements = [
        Measurement(case.benchmark, metric, value, METRICS[metric].unit)
        for case in evidence
        for metric, value in metrics.summarize(case.head_runs).items()
    ]
    notes = list(dict.fromkeys(bench.notes + caveats(lineup, evidence)))
    return Report(*labels, bench.machine, lineup.findings, measurements, evidence, notes, job=job)


def _compare(
    lineup: Lineup, replicates: Replicates, deadline: float, progress: Progress, share: float
) -> list[Evidence]:
    bench = replicates.bench
    inquiries = [
        sequential.Inquiry(
            Evidence(match.case.name),
            match.case.gate,
            functools.partial(replicates.pair, match),
            match.case.source,
        )
        for match in lineup.matches
    ]
    if inquiries:
        bench.expect(lineup.matches, rounds=sequential.SCREENING.looks.first)
        _load_scipy()
    sequential.investigate(
        inquiries, deadline - time.monotonic(), replicates.next_round, progress, share
    )
    for match, inquiry in zip(lineup.matches, inquiries, strict=True):
        if match.case.name not in replicates.excused:
            has_time = time.monotonic() < deadline
            lineup.findings += explain(inquiry.findings, match, bench, progress, has_time)
    return [i.evidence for i in inquiries if i.evidence.benchmark not in replicates.excused]


def _load_scipy() -> None:
    """While the launchers start, and without the BLAS threads that spin at first."""
    theirs = os.environ.copy()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    importlib.import_module("scipy.special")
    del os.environ["OPENBLAS_NUM_THREADS"]
    os.environ.update(theirs)
