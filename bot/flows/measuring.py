"""From a lineup to a report."""

import functools
import importlib
import math
import os
import time
from dataclasses import replace

from bot.analysis import metrics, operators, sequential, verdicts
from bot.config import CPU, Case
from bot.errors import BenchmarkError
from bot.flows.lineup import Lineup
from bot.formats import ort_profile
from bot.measure.bench import Bench, Match
from bot.measure.model_files import Subject
from bot.model import METRICS, Evidence, Finding, Measurement, Progress, Report, Run, Verdict

PROCESSES_ALONE = 4
NOTABLE_WAIT = 0.1
TIMED_BY_PROFILE = ("latency", "mean", "p95", "p99")


def measure(
    lineup: Lineup,
    bench: Bench,
    budget: float,
    progress: Progress,
    labels: tuple[str, str | None, str],
) -> Report:
    """`labels` are the config's, the base's and the head's."""
    evidence = []
    if lineup.matches or lineup.alone or lineup.untried:
        with bench.exclusive(progress):
            deadline = time.monotonic() + budget
            evidence += _compare(lineup, bench, deadline, progress)
            evidence += _measure_alone(lineup, bench, deadline, progress)
    measurements = [
        Measurement(case.benchmark, metric, value, METRICS[metric].unit)
        for case in evidence
        for metric, value in metrics.summarize(case.head_runs).items()
    ]
    notes = list(
        dict.fromkeys(bench.notes + _preemption(evidence) + _unused_dims(lineup, evidence))
    )
    return Report(*labels, bench.machine, lineup.findings, measurements, evidence, notes)


def _compare(lineup: Lineup, bench: Bench, deadline: float, progress: Progress) -> list[Evidence]:
    inquiries = [
        sequential.Inquiry(Evidence(m.case.name), m.case.gate, functools.partial(bench.pair, m))
        for m in lineup.matches
    ]
    if inquiries:
        bench.expect(lineup.matches, rounds=sequential.SCREENING.looks.first)
        _load_scipy()
    sequential.investigate(inquiries, deadline - time.monotonic(), bench.next_round, progress)
    for match, inquiry in zip(lineup.matches, inquiries, strict=True):
        has_time = time.monotonic() < deadline
        findings = inquiry.findings
        lineup.findings += _explained(findings, match, bench, progress) if has_time else findings
    return [inquiry.evidence for inquiry in inquiries]


def _load_scipy() -> None:
    """While the launchers start, and without the BLAS threads that spin at first."""
    theirs = os.environ.copy()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    importlib.import_module("scipy.special")
    del os.environ["OPENBLAS_NUM_THREADS"]
    os.environ.update(theirs)


def _explained(
    findings: list[Finding], match: Match, bench: Bench, progress: Progress
) -> list[Finding]:
    slower = [f for f in findings if f.is_alert and f.metric in TIMED_BY_PROFILE]
    # Off the CPU the profiler times kernel launches, which would name the wrong operators.
    if not slower or match.case.provider != CPU:
        return findings
    progress(f"Profiling {match.case.name}", 0.0)
    try:
        *traces, calls = bench.profile(match)
    except BenchmarkError as error:
        bench.notes.append(f"{match.case.name} could not be profiled: {error}")
        return findings
    lead = slower[0]
    base, head = (
        ort_profile.node_times(trace, calls, lead.metric != "latency") for trace in traces
    )
    increase = (lead.base or 0.0) * (lead.change or 0.0)
    cause, ranked = operators.likely_cause(base, head, increase), operators.differences(base, head)
    return [replace(f, operators=ranked, cause=cause) if f in slower else f for f in findings]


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


def _preemption(evidence: list[Evidence]) -> list[str]:
    runs = [run for case in evidence for run in case.head_runs]
    share = sum(sum(run.waits) for run in runs) / (sum(sum(run.samples) for run in runs) or 1)
    return [f"Other work had the CPU for {share:.0%} of the time."] if share > NOTABLE_WAIT else []


def _unused_dims(lineup: Lineup, evidence: list[Evidence]) -> list[str]:
    """Those from [defaults], which may be meant for other models or may be misspelled."""
    cases = {c.name: c for c in [*(m.case for m in lineup.matches), *(c for c, _ in lineup.alone)]}
    return [
        f"{item.benchmark} has no axis named {axis!r}, so that part of `dims` had no effect."
        for item in evidence
        for run in item.head_runs[:1]
        for axis in cases[item.benchmark].dims
        if not any(axis in axes for axes in run.axes.values())
    ]
