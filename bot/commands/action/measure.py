"""The steps that fetch, with the token, and those that measure, without it.

A push takes two rounds of both, as its suspects must be fetched too. Each round starts with an
empty scratch folder, so only the report passes from one to the next.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from bot.commands.action import pull_request
from bot.commands.action.step import Step
from bot.compare.workspace import Workspace
from bot.errors import UsageError
from bot.formats import report_file
from bot.history import confirm, record
from bot.history.recent import RecentHistory
from bot.process.scratch_and_launchers import open_resources
from bot.publish.github import events
from bot.results.matrix import Job
from bot.results.report import Report

# Through these, `setup` could change the job's later steps.
RUNNER_FILES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
TOKEN_ON_DISK = (
    "The checkout left a token on disk, where the code under test can read it. "
    "Give actions/checkout `persist-credentials: false`."
)


def fetch(step: Step, activity: events.Task) -> int:
    if isinstance(activity, events.ForkRun):
        raise UsageError(events.PRIVILEGED.format("workflow_run"))
    for name in ("fail-on-slowdown", "status"):  # a wrong input should not wait for the measuring
        step.flag(name)
    with _workspace(step, isinstance(activity, events.PullRequest)) as workspace:
        if workspace.repo.query("config", "--local", "--includes", "--get-regexp", "extraheader$"):
            step.annotate("warning", TOKEN_ON_DISK)
        if isinstance(activity, events.PullRequest):
            _warn(step, pull_request.download(workspace, activity))
        else:
            record.data_branch(workspace).fetch()
            _warn(step, record.download(workspace, _recent(workspace, activity.commit)))
    return 0


def measure(step: Step, activity: events.Task) -> int:
    assert not isinstance(activity, events.ForkRun)
    with _running_user_code(step, isinstance(activity, events.PullRequest)) as workspace:
        if isinstance(activity, events.PullRequest):
            report = pull_request.measure(workspace, activity)
        else:
            report = record.screen(workspace, _recent(workspace, activity.commit), workspace.cases)
    if not confirm.suspects(report):
        return _finish(step, report)
    step.keep(report)
    step.output({"suspects": "true"})
    return 0


def fetch_suspects(step: Step, _activity: events.Task) -> int:
    step.clear_scratch()
    with _workspace(step) as workspace:
        report = report_file.load(step.report_path)
        record.data_branch(workspace).fetch()
        _warn(step, confirm.download(workspace, _recent(workspace, report.head), report))
    return 0


def confirm_suspects(step: Step, _activity: events.Task) -> int:
    with _running_user_code(step) as workspace:
        report = report_file.load(step.report_path)
        report = confirm.confirm(
            workspace, _recent(workspace, report.head), report, workspace.cases
        )
    return _finish(step, report)


@contextlib.contextmanager
def _running_user_code(step: Step, is_proposal: bool = False) -> Iterator[Workspace]:
    for name in RUNNER_FILES:
        os.environ.pop(name, None)
    try:
        with _workspace(step, is_proposal) as workspace:
            workspace.resources.launchers.start(None, 1)  # imports the runtime while git works
            yield workspace
    finally:
        step.clear_scratch()


@contextlib.contextmanager
def _workspace(step: Step, is_proposal: bool = False) -> Iterator[Workspace]:
    config = Path(step.input("config")) if step.input("config") else None
    job = Job.parse(step.input("shard"), step.input("runner"), step.input("runners"))
    with open_resources(step.progress, step.scratch) as resources:
        yield Workspace(
            resources, Path.cwd(), config, step.only, step.credentials, job, is_proposal
        )


def _recent(workspace: Workspace, commit: str) -> RecentHistory:
    return RecentHistory(workspace, commit, record.data_branch(workspace))


def _warn(step: Step, failures: list[str]) -> None:
    for failure in dict.fromkeys(failures):
        step.annotate("warning", failure)


def _finish(step: Step, report: Report) -> int:
    import rich  # 30 ms, which the steps that fetch are spared

    from bot.publish.terminal import tables

    step.keep(report)
    rich.print(tables.report(report))
    return step.conclude(report) if step.is_part else 0
