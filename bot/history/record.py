"""Measure a commit of the default branch, and find any recent commit that slowed it."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.compare.workspace import Workspace
from bot.config import Case, naming
from bot.errors import GitError, UsageError
from bot.history import confirm, segments, wording
from bot.history.ancestors import Past
from bot.history.detect import newest_commit
from bot.history.measure import survey
from bot.history.segments import ThisRunner
from bot.history.store import lineage
from bot.history.store.branch import BRANCH, DataBranch
from bot.merge.concatenate import concatenated
from bot.results.grouping import grouped
from bot.results.records import Alert, Record, State, StoredCase
from bot.results.report import Report


def data_branch(workspace: Workspace) -> DataBranch:
    return DataBranch(workspace.repo, workspace.resources.scratch / "data", workspace.credentials)


def unrecorded(workspace: Workspace, first: str, last: str) -> Iterator[str]:
    """The commits after `first` up to `last` that lack a result, oldest first."""
    folder = workspace.resources.scratch / "range"
    start, end = (workspace.resolve(each or "HEAD") for each in (first, last))
    line = lineage.first_parents(workspace.repo, folder, workspace.credentials, end, lineage.ALL)
    if start not in line:
        raise UsageError(f"{first} is not on the first-parent line of {last}. Write OLD..NEW.")
    line = line[: line.index(start)]
    (branch := data_branch(workspace)).fetch()
    runner, done = ThisRunner(workspace.cases), defaultdict[str, set[str]](set)
    for sheet in branch.read(line):
        if sheet.config == workspace.config_path:
            done[sheet.commit].update(runner.measured(sheet).values())
    return (commit for commit in reversed(line) if len(done[commit]) < len(workspace.cases))


def measure_commit(workspace: Workspace, commit: str) -> Report:
    branch = data_branch(workspace)
    try:
        branch.fetch()
        past = Past(workspace, commit, branch)
    except GitError:  # storing will say why, and keep the results
        past = Past(workspace, commit, None)
        past.notes.append(f"{BRANCH} could not be read, so only the parent was compared.")
    cases = workspace.cases
    if commit != workspace.repo.find_commit("HEAD"):
        cases = workspace.as_made_at(commit, cases)
    report = confirm.confirm(workspace, past, screen(workspace, past, cases), cases)
    # A range is recorded in one workspace, which would otherwise keep a checkout of each commit.
    workspace.keep_only({commit, *(c for case in cases for c in past.controls(case)[:1])})
    return report


def download(workspace: Workspace, past: Past) -> list[str]:
    """All that `screen` could need."""
    wanted = grouped((commit, case) for case in workspace.cases for commit in past.controls(case))
    return workspace.prefetch({past.line[0]: list(workspace.cases)} | wanted)


def screen(workspace: Workspace, past: Past, cases: Sequence[Case]) -> Report:
    """The record's suspects have yet to be confirmed."""
    return add_to_series(workspace, past, survey(workspace, past, cases), cases)


def add_to_series(
    workspace: Workspace, past: Past, reports: list[Report], cases: Sequence[Case]
) -> Report:
    """Adds the comparisons with the controls to their series."""
    placed = [each for report in reports for each in _place(past, report, cases)]
    runs, alerts = {name: run for name, run, _ in placed}, [a for *_, own in placed for a in own]
    first, commit = reports[0], past.line[0]
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
    fixed = [alert for alert in alerts if alert.state is State.FIXED]
    whole = concatenated(reports)
    return replace(
        whole,
        notes=whole.notes + past.notes + list(map(wording.sentence, fixed)),
        record=Record(commit, first.config, now, first.machine, runs, alerts),
        updates=fixed,
        job=workspace.job,
    )


def _place(
    past: Past, report: Report, cases: Sequence[Case]
) -> Iterator[tuple[str, StoredCase, list[Alert]]]:
    findings = grouped((finding.benchmark, finding) for finding in report.findings)
    values = grouped((m.benchmark, (m.metric, m.value)) for m in report.measurements)
    runtimes = {item.benchmark: run.runtime for item in report.evidence for run in item.head_runs}
    for name, case in naming.owners(report.names, cases).items():
        run = newest_commit.summarize(
            findings[name], dict(values[name]), report.base, runtimes.get(name, "")
        )
        if not run.values:
            yield name, run, []
            continue
        # Without its past, a run must not hide the commits before it from the next one.
        segment = segments.segment(case, report.machine, run.runtime) if past.is_known else ""
        metrics = list(run.changes) or [m for m in case.gate.thresholds if m in run.values]
        newest = past.follow(case, name, segment, metrics or list(run.values)[:1])
        run = newest.placed(replace(run, segment=segment, provider=case.provider))
        newest.join(run)
        moves = newest.moves_control(run, next(iter(past.controls(case)), None))
        suspects = newest.suspects(run, findings[name])
        yield name, replace(run, is_control=moves), newest.alerts() + suspects
