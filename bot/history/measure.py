"""Measure a commit against each case's control."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from bot.build.checkouts import Commit, Diff
from bot.compare.entry_points import compare, run
from bot.compare.workspace import Workspace
from bot.config import Case, name_lookup
from bot.history.recent import RecentHistory
from bot.results.findings import Finding, Verdict
from bot.results.grouping import grouped
from bot.results.metrics import QUALITY
from bot.results.report import Report


def compare_with_controls(
    workspace: Workspace, history: RecentHistory, cases: Sequence[Case]
) -> list[Report]:
    """Each case is in one of the reports, whose base is its control."""
    head, reports = workspace.commit(history.line[0]), []
    is_repinned = functools.cache(lambda commit: _is_repinned(workspace, commit, head))
    waiting = [(case, history.controls(case)) for case in cases]
    waiting = [(c, own[1:] if own[1:] and is_repinned(own[1]) else own) for c, own in waiting]
    if not (cases and history.line[1:]):  # a shard may have no case
        return [run(workspace, head, cases)]
    while waiting:
        groups = grouped((controls[0], (case, controls[1:])) for case, controls in waiting)
        waiting = []
        for control, group in groups.items():
            report = _compare(workspace, history, control, [case for case, _ in group])
            failed = _uncompared(report, cases)
            waiting += (retried := [(c, others) for c, others in group if others and c in failed])
            report = _without(report, [case for case, _ in retried])
            lost = [case for case, others in group if case in failed and not others]
            reports.append(_with_head_alone(workspace, report, lost))
    return [report for report in reports if report.names]


def _without(report: Report, cases: Sequence[Case]) -> Report:
    gone = name_lookup.owners({finding.benchmark for finding in report.findings}, cases)
    return report.keeping(lambda name: name not in gone)


def _is_repinned(workspace: Workspace, commit: str, head: Commit) -> bool:
    """An older control may have had no pin, and would hide that this one changed."""
    return bool(workspace.changed_pins(Diff(workspace.commit(commit), head)))


def _compare(
    workspace: Workspace, history: RecentHistory, control: str, cases: list[Case]
) -> Report:
    base, head = workspace.commit(control), workspace.commit(history.line[0])
    widened = [_widened(case, history.distance(case)) for case in cases]
    report = compare(workspace, base, head, widened, always_measure=True)
    owners = name_lookup.owners({finding.benchmark for finding in report.findings}, cases)

    def as_configured(finding: Finding) -> Finding:
        if finding.threshold is None or finding.floor or finding.benchmark not in owners:
            return finding
        own = owners[finding.benchmark].benchmark
        return replace(finding, threshold=own.threshold_of(finding.metric))

    return replace(report, findings=list(map(as_configured, report.findings)))


def _widened(case: Case, distance: dict[str, float]) -> Case:
    """A branch that sits near the threshold would otherwise use its whole budget each time."""
    own = case.benchmark
    bars = {metric: own.threshold_of(metric) for metric in distance}
    gated = case.gate.thresholds.keys() - case.gate.floors  # naming one would take its floor away
    wider = {m: bar + min(distance[m], bar) for m, bar in bars.items() if bar and m in gated}
    return case.with_settings(thresholds=own.thresholds | wider)


def _uncompared(report: Report, cases: Sequence[Case]) -> list[Case]:
    compared = {finding.benchmark for finding in report.findings if finding.interval}
    failed = {finding.benchmark for finding in report.with_verdict(Verdict.FAILED)}
    # An old control's function may not know how to score today's model.
    compared -= {f.benchmark for f in report.with_verdict(Verdict.FAILED) if f.metric == QUALITY}
    return list(name_lookup.owners(failed - compared, cases).values())


def _with_head_alone(workspace: Workspace, report: Report, cases: list[Case]) -> Report:
    """If it was the control that failed, the head can take over."""
    measured = name_lookup.owners({each.benchmark for each in report.measurements}, cases).values()
    if not (unmeasured := [case for case in cases if case not in measured]):
        return report
    alone = run(workspace, workspace.commit(report.head), unmeasured)
    return replace(
        report,
        measurements=report.measurements + alone.measurements,
        evidence=[item for item in report.evidence if item.head_runs] + alone.evidence,
    )
