"""A report from a run that had no write token. A fork's code made it, so none of it is trusted."""

import posixpath
from dataclasses import replace

from bot.errors import UsageError
from bot.git import FULL_HASH
from bot.publish import acceptance
from bot.publish.github.events import ForkRun, PullRequest, Run
from bot.publish.github.repository import Repository
from bot.publish.markdown import summary
from bot.publish.pull_request import PullPublisher
from bot.results.report import Report

OUTDATED = "the pull request has a newer commit, or is closed"


def publisher(
    repository: Repository, fork: ForkRun, run: Run, report: Report, config: str
) -> PullPublisher | None:
    """None if the pull request has moved on or is closed."""
    target = _pull_request(repository, fork, report, posixpath.normpath(config))
    # Only the label and the data branch can say these things.
    bare = replace(report, record=None, culprits=[], updates=[], trends={})
    try:
        bare = acceptance.apply({}, bare)
        summary.render(bare, summary.COMMENT_BYTES)
    except (ArithmeticError, LookupError, ValueError):
        raise UsageError("The report has values that cannot have been measured.") from None
    return PullPublisher(repository, target, run, bare) if target else None


def _pull_request(
    repository: Repository, run: ForkRun, report: Report, config: str
) -> PullRequest | None:
    """GitHub names the pull request, never the report."""
    if report.config != config:
        raise UsageError(
            f"The report is of the config {report.config[:200]!r}, not {config!r}. "
            "Name the same config here as in the job that measured."
        )
    base, persist = report.base or "", repository.api.persist
    if not (FULL_HASH.fullmatch(base) and FULL_HASH.fullmatch(report.head)):
        raise UsageError("The report does not compare two commits, so it is not a pull request's.")
    pulls = persist(lambda: repository.pulls_from(run.owner, run.branch))
    if not (pulls := [pull for pull in pulls if pull.head.sha == run.pushed]):
        return None
    is_merge = report.head != run.pushed
    if is_merge and persist(lambda: repository.parents(report.head)) != [base, run.pushed]:
        raise UsageError(
            f"The report is of {report.head[:7]}, and the run was for {run.pushed[:7]}. "
            "Download the artifact of the run that started this one."
        )
    # One branch can have a pull request into each of several others.
    pull = max(pulls, key=lambda pull: pull.merge_commit_sha == report.head)
    return PullRequest(report.head, base, run.pushed, pull.number)
