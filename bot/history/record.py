"""Measure a commit of the default branch, and find any recent commit that slowed it."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.compare.workspace import Workspace
from bot.config import Case, name_lookup
from bot.errors import GitError, UsageError
from bot.history import confirm, segments, wording
from bot.history.detect.append_commit import summarize
from bot.history.measure import compare_with_controls
from bot.history.recent import RecentHistory
from bot.history.store.ancestors import ALL, first_parents
from bot.history.store.branch import BRANCH, DataBranch
from bot.merge.concatenate import concatenated
from bot.results.grouping import grouped
from bot.results.metrics import QUALITY
from bot.results.records import Alert, Record, State, StoredCase
from bot.results.report import Report


def data_branch(workspace: Workspace) -> DataBranch:
    return DataBranch(workspace.repo, workspace.resources.scratch / "data", workspace.credentials)


def unrecorded(workspace: Workspace, first: str, last: str) -> Iterator[str]:
    """The commits after `first` up to `last` that lack a result, oldest first."""
    folder = workspace.resources.scratch / "range"
    start, end = (workspace.resolve(each or "HEAD") for each in (first, last))
    line = first_parents(workspace.repo, folder, workspace.credentials, end, ALL)
    if start not in line:
        raise UsageError(f"{first} is not on the first-parent line of {last}. Write OLD..NEW.")
    line = line[: line.index(start)]
    (branch := data_branch(workspace)).fetch()
    files = grouped((f.commit, f) for f in branch.read(line) if f.config == workspace.config_path)

    def is_done(commit: str, runner: segments.ThisRunner) -> bool:
        done = {name for file in files[commit] for name in runner.measured(file).values()}
        return len(done) >= len(workspace.cases)

    today = segments.ThisRunner(workspace.cases)
    return (
        commit
        for commit in reversed(line)
        if not is_done(commit, today)
        and not (files[commit] and is_done(commit, segments.ThisRunner(_cases(workspace, commit))))
    )


def _cases(workspace: Workspace, commit: str) -> list[Case]:
    is_checked_out = commit == workspace.repo.find_commit("HEAD")
    return workspace.cases if is_checked_out else workspace.as_made_at(commit, workspace.cases)


def measure_commit(workspace: Workspace, commit: str) -> Report:
    branch, cases = data_branch(workspace), _cases(workspace, commit)
    try:
        branch.fetch()
        history = RecentHistory(workspace, commit, branch, cases)
    except GitError:  # storing will say why, and keep the results
        history = RecentHistory(workspace, commit, None, cases)
        history.notes.append(f"{BRANCH} could not be read, so only the parent was compared.")
    report = confirm.confirm(workspace, history, screen(workspace, history, cases), cases)
    # A range is recorded in one workspace, which would otherwise keep a checkout of each commit.
    workspace.keep_only({commit, *(c for case in cases for c in history.controls(case)[:1])})
    return report


def download(workspace: Workspace, history: RecentHistory) -> list[str]:
    """All that `screen` could need."""
    cases = list(workspace.cases)
    wanted = grouped((commit, case) for case in cases for commit in history.controls(case))
    return workspace.prefetch({history.line[0]: cases} | wanted)


def screen(workspace: Workspace, history: RecentHistory, cases: Sequence[Case]) -> Report:
    """The record's suspects have yet to be confirmed."""
    reports = compare_with_controls(workspace, history, cases)
    return add_to_series(workspace, history, reports, cases)


def add_to_series(
    workspace: Workspace, history: RecentHistory, reports: list[Report], cases: Sequence[Case]
) -> Report:
    """Adds the comparisons with the controls to their series."""
    placed = [each for report in reports for each in _place(history, report, cases)]
    runs, alerts = {name: run for name, run, _ in placed}, [a for *_, own in placed for a in own]
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
    fixed = [alert for alert in alerts if alert.state is State.FIXED]
    whole = concatenated(reports)
    return replace(
        whole,
        notes=whole.notes + history.notes + list(map(wording.sentence, fixed)),
        record=Record(history.line[0], whole.config, now, whole.machine, runs, alerts),
        updates=fixed,
        job=workspace.job,
    )


def _place(
    history: RecentHistory, report: Report, cases: Sequence[Case]
) -> Iterator[tuple[str, StoredCase, list[Alert]]]:
    findings = grouped((finding.benchmark, finding) for finding in report.findings)
    values = grouped((m.benchmark, (m.metric, m.value)) for m in report.measurements)
    runtimes = {item.benchmark: run.runtime for item in report.evidence for run in item.head_runs}
    gpus = {item.benchmark: run.gpus for item in report.evidence for run in item.head_runs}
    for name, case in name_lookup.owners(report.names, cases).items():
        run = summarize(findings[name], dict(values[name]), report.base, runtimes.get(name, ""))
        if not run.values:
            yield name, run, []
            continue
        segment = segments.segment(
            case, report.machine, run.runtime, run.values, gpus.get(name, ())
        )
        # Without its history, a run must not hide the commits before it from the next one.
        segment = segment if history.is_known else ""
        gated = [*case.gate.thresholds, QUALITY]
        metrics = list(run.changes) or [m for m in gated if m in run.values]
        head = history.follow(case, name, segment, metrics or list(run.values)[:1])
        run = head.placed(replace(run, segment=segment, provider=case.provider))
        head.join(run)
        moves = head.moves_control(run, next(iter(history.controls(case)), None))
        suspects = head.suspects(run, findings[name])
        yield name, replace(run, is_control=moves), head.alerts() + suspects
