"""The step that comments and stores, with the token."""

from pathlib import Path

from bot import git
from bot.action.step import Step
from bot.errors import GitHubError, LaggardError, UsageError
from bot.flows import record
from bot.formats import report_file
from bot.github import events
from bot.model.report import Report
from bot.store.branch import DataBranch


def publish(step: Step, activity: events.Proposal | events.Landed) -> int:
    step.clear_scratch()
    report = report_file.load(step.report_path)
    status = 0 if report.exit_code == 1 and not step.fails_on_slowdown else report.exit_code
    if report.record:
        try:
            branch = DataBranch(git.discover(Path.cwd()), step.scratch, step.credentials)
            record.store(report, branch)
        except LaggardError as error:  # a refused push must not hide a slowdown
            status = step.fail(error)
    _comment(step, activity, report)
    return status


def _comment(step: Step, activity: events.Proposal | events.Landed, report: Report) -> None:
    number = activity.number if isinstance(activity, events.Proposal) else None
    if not (number or report.culprits):
        return
    from bot.flows import publish as flow  # PyGithub is slow to import
    from bot.github.comments import Comments

    env = step.env
    if not env["LAGGARD_TOKEN"]:
        raise UsageError("The input token is empty. Leave it out to use the workflow's own.")
    comments = Comments(
        env["GITHUB_API_URL"], env["GITHUB_REPOSITORY"], env["LAGGARD_TOKEN"], env["LAGGARD_AUTHOR"]
    )
    job = " ".join([env["LAGGARD_ID"], *sorted(env["LAGGARD_ONLY"].split())])
    if not (number and isinstance(activity, events.Proposal)):
        step.output({"comment-url": flow.comment_on_culprits(comments, report, job) or ""})
        return
    try:
        address = flow.comment_on_pull_request(comments, number, report, job, activity.pushed)
        step.output({"comment-url": address or ""})
    except GitHubError:
        if not activity.read_only:
            raise
        step.annotate("warning", "This run's token cannot comment. The job summary has the result.")
