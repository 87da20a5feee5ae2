"""The steps that fetch, with the token, and those that measure, without it."""

import contextlib
import os
from collections.abc import Iterator

from bot.commands.action import default_branch, pull_request
from bot.commands.action.step import Step
from bot.compare.workspace import Workspace
from bot.errors import UsageError
from bot.formats import report_file
from bot.publish.github import events
from bot.results.report import Report

# Through these, `setup` could change the job's later steps.
RUNNER_FILES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
TOKEN_ON_DISK = (
    "The checkout left a token on disk, where the code under test can read it. "
    "Give actions/checkout `persist-credentials: false`."
)


def fetch(step: Step, activity: events.Task) -> int:
    if isinstance(activity, events.Finished):
        raise UsageError(events.PRIVILEGED.format("workflow_run"))
    for name in ("fail-on-slowdown", "status"):  # a wrong input should not wait for the measuring
        step.flag(name)
    with step.workspace() as workspace:
        if workspace.repo.query("config", "--local", "--includes", "--get-regexp", "extraheader$"):
            step.annotate("warning", TOKEN_ON_DISK)
        if isinstance(activity, events.Proposal):
            _warn(step, pull_request.download(workspace, activity))
        else:
            _warn(step, default_branch.fetch(workspace, activity.commit))
    return 0


def measure(step: Step, activity: events.Task) -> int:
    assert not isinstance(activity, events.Finished)
    with _running_user_code(step) as workspace:
        if isinstance(activity, events.Proposal):
            report = pull_request.measure(workspace, activity)
        else:
            report = default_branch.measure(workspace, activity.commit)
    if not default_branch.has_suspects(report):
        return _finish(step, report)
    step.keep(report)
    step.output({"suspects": "true"})
    return 0


def fetch_suspects(step: Step, _activity: events.Task) -> int:
    step.clear_scratch()
    with step.workspace() as workspace:
        _warn(step, default_branch.fetch_suspects(workspace, report_file.load(step.report_path)))
    return 0


def confirm(step: Step, _activity: events.Task) -> int:
    with _running_user_code(step) as workspace:
        report = default_branch.confirm(workspace, report_file.load(step.report_path))
    return _finish(step, report)


@contextlib.contextmanager
def _running_user_code(step: Step) -> Iterator[Workspace]:
    for name in RUNNER_FILES:
        os.environ.pop(name, None)
    try:
        with step.workspace() as workspace:
            workspace.resources.launchers.start(None, 1)  # imports the runtime while git works
            yield workspace
    finally:
        step.clear_scratch()


def _warn(step: Step, failures: list[str]) -> None:
    for failure in dict.fromkeys(failures):
        step.annotate("warning", failure)


def _finish(step: Step, report: Report) -> int:
    import rich

    from bot.publish.terminal import tables

    step.keep(report)
    rich.print(tables.report(report))
    return step.conclude(report) if step.is_part else 0
