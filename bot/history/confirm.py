"""The second half of recording: each suspect is confirmed or cleared."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot.compare.workspace import Workspace
from bot.config import Case, naming
from bot.history.alerts import raise_alerts
from bot.history.ancestors import Past
from bot.history.bisect import Blame, candidates
from bot.history.detect.newest_commit import Newest
from bot.merge.concatenate import by_commits
from bot.results.findings import Verdict
from bot.results.records import Alert, Record, State, StoredCase
from bot.results.report import Report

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
    for name, case in naming.owners(found := suspects(report), workspace.cases).items():
        for commit in candidates(_span(past, found[name])[1]):
            wanted[commit].append(case)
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
    culprits, updates, notes = raise_alerts(found, suspect, newest, past.reported(name))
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
