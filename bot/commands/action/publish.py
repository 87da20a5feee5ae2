"""The step that comments and stores, with the token."""

import signal
from pathlib import Path

from bot import config, git
from bot.commands.action.step import Step
from bot.errors import LaggardError, UsageError
from bot.publish import forks
from bot.publish.default_branch import PushPublisher
from bot.publish.github import events
from bot.publish.github.repository import Repository
from bot.publish.markdown import comment
from bot.publish.pull_request import PullPublisher, load
from bot.results.report import Report

TREND_SECONDS = 30


def publish(step: Step, activity: events.Task) -> int:
    step.clear_scratch()
    report = load(Path(step.input("reports") or step.report_path))
    run = events.run(step.env, step.input("id"), step.only)
    if isinstance(activity, events.ForkRun):
        return _on_fork(step, activity, run, report)
    if report.head != activity.commit:
        raise UsageError(
            f"The report is of {report.head[:7]}, and this run is of {activity.commit[:7]}. "
            "Give the input reports only this run's artifacts."
        )
    step.keep(report)
    if isinstance(activity, events.Push):
        return _on_push(step, PushPublisher(_repository(step), activity.branch, run, report))
    return _on_pull_request(step, PullPublisher(_repository(step), activity, run, report))


def _on_fork(step: Step, fork: events.ForkRun, run: events.Run, report: Report) -> int:
    expected = step.input("config") or config.DEFAULT_NAME
    if not (publisher := forks.publisher(_repository(step), fork, run, report, expected)):
        return step.skip(forks.OUTDATED)
    _on_pull_request(step, publisher)
    return LaggardError.exit_code if publisher.errors else 0  # the verdict is the other run's


def _on_pull_request(step: Step, publisher: PullPublisher) -> int:
    try:
        if any(finding.is_slowdown for finding in publisher.report.findings):
            publisher.report = _with_trends(step, publisher.report)
    finally:  # a bug in the trend fails the step, but does not cost the comment
        publisher.comment()
    if step.flag("status"):
        publisher.set_status(step.flag("fail-on-slowdown"))
    for warning in publisher.warnings:
        step.annotate("warning", warning)
    step.output({"comment-url": publisher.address or ""})
    remarks = comment.remarks(publisher.report, publisher.labelled_by, "")
    return step.conclude(publisher.report, publisher.errors, publisher.target.pushed, remarks)


def _on_push(step: Step, publisher: PushPublisher) -> int:
    """Comments first: once an alert is stored, no later run raises it."""
    from bot.history.store.branch import DataBranch
    from bot.history.store.push import store  # a pull request need not wait for these

    publisher.comment()
    step.output({"comment-url": publisher.address or ""})
    errors: list[LaggardError] = [*publisher.errors]
    try:
        branch = DataBranch(_clone(step), step.scratch / "data", step.credentials)
        store(publisher.report, branch)
    except LaggardError as error:
        errors.append(error)
    return step.conclude(publisher.report, errors)


def _with_trends(step: Step, report: Report) -> Report:
    """A trend is a nicety, so neither a failure nor a hang may keep the comment waiting."""
    from bot.history.trends import with_trends  # a clean run need not wait for this

    def give_up(*_: object) -> None:
        raise TimeoutError("git took too long")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(TREND_SECONDS)
    try:
        return with_trends(report, _clone(step), step.scratch, step.credentials)
    except (LaggardError, OSError, OverflowError) as error:
        step.annotate("notice", f"The comment has no trend: {error}")
        return report
    finally:
        signal.alarm(0)


def _clone(step: Step) -> git.Repo:
    """A job that only publishes checks nothing out, and must not trust what an earlier job left."""
    if not step.input("reports"):
        return git.discover(Path.cwd())
    url = f"{step.env['GITHUB_SERVER_URL']}/{step.env['GITHUB_REPOSITORY']}"
    hash_name = "sha256" if len(step.env["GITHUB_SHA"]) == 64 else "sha1"
    return git.create(step.scratch / "empty", [("remote.origin.url", url)], hash_name)


def _repository(step: Step) -> Repository:
    if not step.input("token"):
        raise UsageError("The input token is empty. Leave it out to use the workflow's own.")
    return Repository.of_workflow(step.env, step.input("token"), step.input("comment-author"))
