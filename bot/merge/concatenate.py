"""Reports of different cases, as one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.results.grouping import grouped
from bot.results.matrix import Job
from bot.results.report import Report


def concatenated(reports: Sequence[Report]) -> Report:
    first = next((report for report in reports if report.base), reports[0])
    bases = [
        f"{case.benchmark} was compared with {report.base[:7]}."
        for report in reports
        for case in report.evidence
        if report.base and report.base != first.base
    ]
    # Every shard lists the cases that the head removed.
    findings = {(f.benchmark, f.metric, f.verdict): f for r in reports for f in r.findings}
    return replace(
        first,
        findings=list(findings.values()),
        measurements=[measured for report in reports for measured in report.measurements],
        evidence=[case for report in reports for case in report.evidence],
        notes=list(dict.fromkeys([note for report in reports for note in report.notes] + bases)),
        record=None,
        culprits=by_commits(culprit for report in reports for culprit in report.culprits),
        updates=list(dict.fromkeys(alert for report in reports for alert in report.updates)),
        trends={name: trend for report in reports for name, trend in report.trends.items()},
        gate_changes=list(dict.fromkeys(c for report in reports for c in report.gate_changes)),
        job=Job(),
    )


def by_commits(reports: Iterable[Report]) -> list[Report]:
    """One for each base and head."""
    groups = grouped(((report.base, report.head), report) for report in reports)
    return list(map(concatenated, groups.values()))
