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
from bot.model.findings import Verdict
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
    culprits, updates, notes = [], [], []
    level = suspect.level
    for culprit in (found := list(blame.culprits())):
        alert = _alert(suspect, culprit, newest, level)
        level = alert.level + math.log1p(alert.change)
        same = [a for a in past.reported(name) if a.first_slow == alert.first_slow]
        if same:  # on another kind of runner
            watch.confirm(replace(alert, state=same[-1].state, raised_at=same[-1].raised_at))
            notes.append(f"{wording.sentence(alert)} That has been reported.")
        elif (settled := watch.confirm(alert)).raised_at != record.commit:
            updates.append(settled)
            notes.append(wording.sentence(settled))
        else:
            notes.append(sentence := wording.sentence(alert))
            culprits.append(replace(culprit.report, measurements=[], notes=[sentence]))
    if not found:
        undecided = {f.metric for f in findings if f.verdict is Verdict.INCONCLUSIVE}
        states = [State.UNDECIDED if a.metric in undecided else State.CLEARED for a in own]
        watch.remember(replace(a, state=state) for a, state in zip(own, states, strict=True))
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


def _alert(suspect: Alert, culprit: Culprit, newest: Newest, level: float) -> Alert:
    finding, last_good = culprit.finding, culprit.report.base or ""
    if finding.metric != suspect.metric:
        level = newest.track.levels.get(suspect.last_good, {}).get(finding.metric, 0.0)
    return replace(
        suspect,
        metric=finding.metric,
        last_good=last_good,
        first_slow=culprit.first_slow,
        last_slow=culprit.report.head,
        change=round(finding.change or 0.0, DIGITS),
        shape=culprit.shape,
        state=State.OPEN,
        level=round(level, DIGITS),
        cause=causes.why(finding),
        operators=tuple(
            (each.name[:LONGEST_NAME], each.op_type, float(f"{each.change:.3g}"))
            for each in finding.operators[:MOST_OPERATORS]
        ),
    )


def _misleads(newest: Newest, run: StoredCase) -> bool:
    recent = [entry.commit for entry in newest.track.entries[1 - CLEARED_IN_A_ROW :]]
    cleared = {a.raised_at for a in newest.watch.alerts.values() if a.state is State.CLEARED}
    return run.verdict is Verdict.SLOWER or cleared >= {*recent, newest.commit}
