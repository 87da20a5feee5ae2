"""Independent sessions of the same benchmarks, pooled from their raw samples."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bot.errors import UsageError
from bot.formats import samples
from bot.formats.quantities import Quantity
from bot.formats.versioned_json import known_keys
from bot.merge.consistency import require_alike, require_different
from bot.results.evidence import Evidence, Measurement
from bot.results.grouping import grouped
from bot.results.matrix import Source
from bot.results.metrics import SAMPLED
from bot.results.other_tools import Listing, Result, Session
from bot.results.report import Report
from bot.stats import metric_values


def pool_sessions(files: dict[Source, tuple[str, Session]]) -> Listing:
    """Of another tool. Each is given with its format."""
    require_alike({source: {"format": name} for source, (name, _) in files.items()})
    sessions = {source: session for source, (_, session) in files.items()}
    require_different({s: session.run_id or session.results for s, session in sessions.items()})
    require_alike({source: _settings(session) for source, session in sessions.items()})
    groups = grouped(((r.name, r.metric), r) for each in sessions.values() for r in each.results)
    broken = {n: r for (n, _), group in groups.items() for r in group if r.value is None}
    notes = [note for session in sessions.values() for note in session.notes]
    if any(r.value is not None and not r.samples for group in groups.values() for r in group):
        notes.append("Where a file has no raw samples, each session's value counts as one.")
    # A failed entry has one metric, and takes the benchmark's others with it.
    results = [
        _pooled(group)
        for (name, _), group in groups.items()
        if name not in broken or any(result.value is None for result in group)
    ]
    return Listing.of(next(iter(files.values()))[0], results, list(files), notes)


def _settings(session: Session) -> dict[str, Any]:
    return session.settings | {
        f"the unit and direction of {r.name} {r.metric}": (r.unit, r.higher_is_better)
        for r in session.results
    }


def _pooled(group: list[Result]) -> Result:
    first, lost = group[0], sum(result.failed_samples for result in group)
    kind = Quantity(first.metric, first.unit, 1.0, first.higher_is_better)
    values = [result.value for result in group if result.value is not None]
    if len(values) < len(group):
        return replace(next(r for r in group if r.value is None), failed_samples=lost)
    if all(result.samples for result in group):
        pooled = sorted(sample for result in group for sample in result.samples)
        wanted = {key for result in group for key in result.summary}
        result = samples.measured(first.name, kind, pooled, wanted=wanted)
    else:
        result = replace(first, value=statistics.median(values), samples=[], summary={})
    failure = f"{lost} of {lost + len(result.samples)} samples failed." if lost else ""
    return replace(result, failure=failure, failed_samples=lost)


def pool_runs(files: dict[Source, Report]) -> Report:
    """Of `laggard run`. What failed or broke a limit in any session stays so."""
    require_different({source: report.evidence or source for source, report in files.items()})
    require_alike({source: _environment(report) for source, report in files.items()})
    for source, report in files.items():
        _require_true_summaries(source, report)
    reports = list(files.values())
    cases = grouped((case.benchmark, case) for report in reports for case in report.evidence)
    evidence = [
        replace(
            group[0],
            alone=[run for case in group for run in case.alone],
            reference=[run for case in group for run in case.reference],
        )
        for group in cases.values()
    ]
    return replace(
        reports[0],
        findings=[finding for report in reports for finding in report.findings],
        measurements=list(_measured_again(reports, evidence)),
        evidence=evidence,
        notes=[note for report in reports for note in report.notes],
    )


def _measured_again(reports: list[Report], evidence: list[Evidence]) -> Iterator[Measurement]:
    pooled = {case.benchmark: metric_values.summarize(case.alone) for case in evidence}
    stated = grouped(((m.benchmark, m.metric), m) for r in reports for m in r.measurements)
    for (name, metric), group in stated.items():
        if metric not in SAMPLED:
            yield replace(group[0], value=statistics.median(each.value for each in group))
        elif metric in pooled.get(name, {}):
            yield replace(group[0], value=pooled[name][metric])


def _environment(report: Report) -> dict[str, Any]:
    # Equal machines report slightly different amounts of memory.
    machine = known_keys(report.machine) | {"memory": round(report.machine.memory / 1e9)}
    return {"machine": machine, "job.settings": report.job.settings} | {
        f"{key} of {case.benchmark}": getattr(run, key)
        for case in report.evidence
        for run in case.alone[:1]
        for key in ("runtime", "providers", "shapes", "model_size")
    }


def _require_true_summaries(source: Source, report: Report) -> None:
    truths = {case.benchmark: metric_values.summarize(case.alone) for case in report.evidence}
    for claim in report.measurements:
        truth = truths.get(claim.benchmark, {}).get(claim.metric, claim.value)
        if not math.isclose(claim.value, truth, rel_tol=samples.ROUNDING):
            raise UsageError(
                f"{source.file} states a {claim.metric} of {claim.value:g} for {claim.benchmark}, "
                f"but its samples give {truth:g}. Give the file as Laggard wrote it."
            )
