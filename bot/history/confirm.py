"""The second half of recording: each suspect is cleared, or confirmed and raised as an alert."""

import math
from collections.abc import Sequence
from dataclasses import replace

from bot.compare.workspace import Workspace
from bot.config import Case, naming
from bot.explain import cause_wording
from bot.history import wording
from bot.history.ancestors import Past
from bot.history.bisect import Blame, Culprit, candidates
from bot.history.detect.detector import DIGITS
from bot.history.detect.newest_commit import Newest
from bot.merge.concatenate import by_commits
from bot.results.findings import Finding, LimitState, Verdict
from bot.results.grouping import grouped
from bot.results.records import Alert, Record, State, StoredCase
from bot.results.report import Report
from bot.words import LONGEST_NAME

MOST_OPERATORS = 8
CLEARED_IN_A_ROW = 2
"""After so many, it is the control that misleads."""


def suspects(report: Report) -> dict[str, list[Alert]]:
    alerts = report.record.alerts if report.record else []
    return grouped((alert.benchmark, alert) for alert in alerts if alert.state is State.SUSPECT)


def download(workspace: Workspace, past: Past, report: Report) -> list[str]:
    """All that bisecting could need."""
    owners = naming.owners(found := suspects(report), workspace.cases)
    spans = ((_span(past, found[name])[1], case) for name, case in owners.items())
    wanted = grouped((commit, case) for commits, case in spans for commit in candidates(commits))
    return workspace.prefetch(wanted)


def confirm(workspace: Workspace, past: Past, report: Report, cases: Sequence[Case]) -> Report:
    found = suspects(report)
    for name, case in naming.owners(found, cases).items():
        if report.record:
            report = _settle(workspace, past, case, found[name], report, report.record)
    return replace(report, culprits=by_commits(report.culprits))


def _span(past: Past, suspects: list[Alert]) -> tuple[Alert, list[str]]:
    """One rerun serves all the metrics of a case."""
    return max(((each, past.since(each.last_good)) for each in suspects), key=lambda s: len(s[1]))


def _settle(
    workspace: Workspace, past: Past, case: Case, own: list[Alert], report: Report, record: Record
) -> Report:
    suspect, commits = _span(past, own)
    name = suspect.benchmark
    blame = Blame(workspace, case, name, commits)
    run = record.cases[name]
    newest = past.follow(case, name, run.segment, list(run.control_levels))
    findings = blame.rerun.findings
    for finding in findings:
        run = newest.corrected(run, suspect, finding) if finding.metric == suspect.metric else run
    newest.join(run)
    found = list(blame.culprits())
    culprits, updates, notes = _raise_alerts(found, suspect, newest, past.reported(name))
    if not found:
        newest.watch.remember(_unconfirmed(alert, blame) for alert in own)
    elif not culprits and not updates:
        findings = [replace(f, gated=False) if f.is_alert else f for f in findings]
    elif not blame.rerun.alerts:  # the head could not be compared
        findings = findings + [culprit.alerts[0] for culprit in culprits[:1]]
    run = replace(run, is_control=run.is_control or bool(found) or _misleads(newest, run))
    alerts = [alert for alert in record.alerts if alert.benchmark != name] + newest.alerts()
    others = report.keeping(lambda each: each != name)
    return replace(
        report,
        findings=others.findings + findings,
        evidence=others.evidence + blame.rerun.evidence,
        notes=[*report.notes, f"{name} was rerun against {commits[0][:7]}.", *notes],
        record=replace(record, cases=record.cases | {name: run}, alerts=alerts),
        culprits=report.culprits + culprits,
        updates=report.updates + updates,
    )


def _unconfirmed(suspect: Alert, blame: Blame) -> Alert:
    undecided = {f.metric for f in blame.rerun.findings if f.verdict is Verdict.INCONCLUSIVE}
    is_undecided = blame.has_failed or suspect.metric in undecided
    return replace(suspect, state=State.UNDECIDED if is_undecided else State.CLEARED)


def _misleads(newest: Newest, run: StoredCase) -> bool:
    recent = [entry.commit for entry in newest.track.entries[1 - CLEARED_IN_A_ROW :]]
    cleared = {a.raised_at for a in newest.watch.alerts.values() if a.state is State.CLEARED}
    return newest.commit in cleared and (run.verdict is Verdict.SLOWER or cleared >= set(recent))


def _raise_alerts(
    found: list[Culprit], suspect: Alert, newest: Newest, reported: list[Alert]
) -> tuple[list[Report], list[Alert], list[str]]:
    """The reports of new culprits, the earlier alerts that have grown, and a note on each."""
    culprits, updates, notes = [], [], []
    earlier = {(alert.first_slow, alert.metric): alert for alert in reported}
    levels = newest.track.levels.get(suspect.last_good, {}) | {suspect.metric: suspect.level}
    for culprit in found:
        own = []
        for finding in culprit.findings:
            alert = _alert(suspect, culprit, finding, levels.get(finding.metric, 0.0))
            levels[alert.metric] = alert.level + math.log1p(alert.change)
            if same := earlier.get((alert.first_slow, alert.metric)):  # on another kind of runner
                kept = {key: getattr(same, key) for key in ("state", "raised_at", "origin")}
                newest.watch.confirm(replace(alert, **kept))
                notes.append(f"{wording.sentence(alert)} That has been reported.")
            elif (settled := newest.watch.confirm(alert)).raised_at != newest.commit:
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
