"""The second half of recording: each suspect is confirmed or cleared."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot.analysis import history
from bot.analysis.recording import Newest
from bot.analysis.watch import DIGITS
from bot.config import Case
from bot.flows.blame import Blame, Culprit, candidates
from bot.flows.joining import concatenated
from bot.flows.past import Past
from bot.flows.workspace import Workspace
from bot.model.findings import Finding, LimitState, Verdict
from bot.model.history import Alert, Record, State, StoredCase
from bot.model.report import Report
from bot.render import alerts as wording
from bot.render import causes
from bot.render.words import LONGEST_NAME

MOST_OPERATORS = 8
CLEARED_IN_A_ROW = 2
"""After so many, it is the control that misleads."""


def suspects(report: Report) -> dict[str, list[Alert]]:
    found = defaultdict(list)
    for alert in report.record.alerts if report.record else ():
        if alert.state is State.SUSPECT:
            found[alert.benchmark].append(alert)
    return found


def download(workspace: Workspace, past: Past, report: Report) -> list[str]:
    """All that bisecting could need."""
    wanted = defaultdict(list)
    for name, case in history.owners(found := suspects(report), workspace.cases).items():
        for commit in candidates(_span(past, found[name])[1]):
            wanted[commit].append(case)
    return workspace.prefetch(wanted)


def confirm(workspace: Workspace, past: Past, report: Report, cases: Sequence[Case]) -> Report:
    found = suspects(report)
    for name, case in history.owners(found, cases).items():
        if report.record:
            report = _settle(workspace, past, case, found[name], report, report.record)
    culprits = defaultdict(list)
    for culprit in report.culprits:
        culprits[culprit.base, culprit.head].append(culprit)
    return replace(report, culprits=list(map(concatenated, culprits.values())))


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
    watch, track = past.follow(case, name, run.segment, list(run.control_levels))
    newest = Newest(record.commit, watch, track, past.nearest(case))
    findings = blame.rerun.findings
    for finding in findings:
        run = newest.corrected(run, suspect, finding) if finding.metric == suspect.metric else run
    newest.join(run)
    found = list(blame.culprits())
    culprits, updates, notes = _raise(found, suspect, newest, past.reported(name))
    if not found:
        undecided = {f.metric for f in findings if f.verdict is Verdict.INCONCLUSIVE}
        for alert in own:
            is_undecided = blame.has_failed or alert.metric in undecided
            watch.remember(
                [replace(alert, state=State.UNDECIDED if is_undecided else State.CLEARED)]
            )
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


def _raise(
    found: list[Culprit], suspect: Alert, newest: Newest, reported: list[Alert]
) -> tuple[list[Report], list[Alert], list[str]]:
    """The reports of new culprits, the earlier alerts that have grown, and a note on each."""
    culprits, updates, notes = [], [], []
    levels = newest.track.levels.get(suspect.last_good, {}) | {suspect.metric: suspect.level}
    for culprit in found:
        own = []
        for finding in culprit.findings:
            alert = _alert(suspect, culprit, finding, levels.get(finding.metric, 0.0))
            levels[alert.metric] = alert.level + math.log1p(alert.change)
            same = [
                a for a in reported if (a.first_slow, a.metric) == (alert.first_slow, alert.metric)
            ]
            if same:  # on another kind of runner
                kept = {key: getattr(same[-1], key) for key in ("state", "raised_at", "origin")}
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
        cause=causes.why(finding),
        operators=tuple(
            (each.name[:LONGEST_NAME], each.op_type, float(f"{each.change:.3g}"))
            for each in finding.operators[:MOST_OPERATORS]
        ),
    )


def _misleads(newest: Newest, run: StoredCase) -> bool:
    recent = [entry.commit for entry in newest.track.entries[1 - CLEARED_IN_A_ROW :]]
    cleared = {a.raised_at for a in newest.watch.alerts.values() if a.state is State.CLEARED}
    return newest.commit in cleared and (run.verdict is Verdict.SLOWER or cleared >= set(recent))
