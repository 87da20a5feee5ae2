"""The second half of recording: each suspect is cleared, or confirmed and raised as an alert."""

import math
from collections.abc import Sequence
from dataclasses import replace

from bot.compare.workspace import Workspace
from bot.config import Case, name_lookup
from bot.explain import cause_wording
from bot.history import wording
from bot.history.bisect import Bisection, Culprit, candidates
from bot.history.detect.append_commit import SeriesHead
from bot.history.detect.detector import DIGITS
from bot.history.recent import RecentHistory
from bot.merge.concatenate import by_commits
from bot.results.findings import Finding, LimitState, Verdict
from bot.results.grouping import grouped
from bot.results.records import Alert, State, StoredCase
from bot.results.report import Report
from bot.words import LONGEST_NAME

MOST_OPERATORS = 8
CLEARED_IN_A_ROW = 2
"""After so many, it is the control that misleads."""


def suspects(report: Report) -> dict[str, list[Alert]]:
    alerts = report.record.alerts if report.record else []
    return grouped((alert.benchmark, alert) for alert in alerts if alert.state is State.SUSPECT)


def download(workspace: Workspace, history: RecentHistory, report: Report) -> list[str]:
    """All that bisecting could need."""
    owners = name_lookup.owners(found := suspects(report), workspace.cases)
    spans = ((_span(history, found[name])[1], case) for name, case in owners.items())
    wanted = grouped((commit, case) for commits, case in spans for commit in candidates(commits))
    return workspace.prefetch(wanted)


def confirm(
    workspace: Workspace, history: RecentHistory, report: Report, cases: Sequence[Case]
) -> Report:
    found = suspects(report)
    for name, case in name_lookup.owners(found, cases).items():
        report = _settle(workspace, history, case, found[name], report)
    return replace(report, culprits=by_commits(report.culprits))


def _span(history: RecentHistory, suspects: list[Alert]) -> tuple[Alert, list[str]]:
    """One rerun serves all the metrics of a case."""
    oldest = max(suspects, key=lambda suspect: len(history.since(suspect.last_good)))
    return oldest, history.since(oldest.last_good)


def _settle(
    workspace: Workspace, history: RecentHistory, case: Case, own: list[Alert], report: Report
) -> Report:
    (record,) = report.records
    suspect, commits = _span(history, own)
    name = suspect.benchmark
    bisection = Bisection(workspace, case, name, commits)
    run = record.cases[name]
    head = history.follow(case, name, run.segment, list(run.control_levels))
    findings = bisection.rerun.findings
    for finding in findings:
        run = head.corrected(run, suspect, finding) if finding.metric == suspect.metric else run
    head.join(run)
    found = list(bisection.culprits())
    culprits, updates, notes = _raise_alerts(found, suspect, head, history.reported(name))
    if not found:
        head.detector.remember(_unconfirmed(alert, bisection) for alert in own)
    elif not culprits and not updates:
        findings = [replace(f, gated=False) if f.is_alert else f for f in findings]
    elif not bisection.rerun.alerts:  # the head could not be compared
        findings = findings + [culprit.alerts[0] for culprit in culprits[:1]]
    run = replace(run, is_control=run.is_control or bool(found) or _misleads(head, run))
    alerts = [alert for alert in record.alerts if alert.benchmark != name] + head.alerts()
    others = report.keeping(lambda each: each != name)
    return replace(
        report,
        findings=others.findings + findings,
        evidence=others.evidence + bisection.rerun.evidence,
        notes=[*report.notes, f"{name} was rerun against {commits[0][:7]}.", *notes],
        record=replace(record, cases=record.cases | {name: run}, alerts=alerts),
        culprits=report.culprits + culprits,
        updates=report.updates + updates,
    )


def _unconfirmed(suspect: Alert, bisection: Bisection) -> Alert:
    undecided = {f.metric for f in bisection.rerun.findings if f.verdict is Verdict.INCONCLUSIVE}
    is_undecided = bisection.has_failed or suspect.metric in undecided
    return replace(suspect, state=State.UNDECIDED if is_undecided else State.CLEARED)


def _misleads(head: SeriesHead, run: StoredCase) -> bool:
    recent = [entry.commit for entry in head.stored.entries[1 - CLEARED_IN_A_ROW :]]
    cleared = {a.raised_at for a in head.detector.alerts.values() if a.state is State.CLEARED}
    return head.commit in cleared and (run.verdict is Verdict.SLOWER or cleared >= set(recent))


def _raise_alerts(
    found: list[Culprit], suspect: Alert, head: SeriesHead, reported: list[Alert]
) -> tuple[list[Report], list[Alert], list[str]]:
    """The reports of new culprits, the earlier alerts that have grown, and a note on each."""
    culprits, updates, notes = [], [], []
    earlier = {(alert.first_slow, alert.metric): alert for alert in reported}
    levels = head.stored.levels.get(suspect.last_good, {}) | {suspect.metric: suspect.level}
    for culprit in found:
        own = []
        for finding in culprit.findings:
            alert = _alert(suspect, culprit, finding, levels.get(finding.metric, 0.0))
            levels[alert.metric] = alert.level + math.log1p(alert.change)
            if same := earlier.get((alert.first_slow, alert.metric)):  # on another kind of runner
                kept = {key: getattr(same, key) for key in ("state", "raised_at", "origin")}
                head.detector.confirm(replace(alert, **kept))
                notes.append(f"{wording.sentence(alert)} That has been reported.")
            elif (settled := head.detector.confirm(alert)).raised_at != head.commit:
                updates.append(settled)
                notes.append(wording.sentence(settled))
            else:
                own.append(wording.sentence(alert))
        if own:
            notes += own
            culprits.append(replace(culprit.report, measurements=[], notes=own))
    return culprits, updates, notes


def _alert(suspect: Alert, culprit: Culprit, finding: Finding, level: float) -> Alert:
    return replace(
        suspect,
        metric=finding.metric,
        last_good=culprit.report.base or "",
        first_slow=culprit.first_slow,
        last_slow=culprit.report.head,
        change=round(finding.change or 0.0, DIGITS),
        shape=culprit.shape,
        state=State.OPEN,
        level=round(level, DIGITS),
        limit=finding.limit if finding.limit_state is LimitState.BROKEN else None,
        origin=f"{suspect.segment} {suspect.benchmark}",
        cause=cause_wording.why(finding),
        operators=tuple(
            (each.name[:LONGEST_NAME], each.op_type, float(f"{each.change:.3g}"))
            for each in finding.operators[:MOST_OPERATORS]
        ),
    )
