"""A report from a run that had no write token. A fork's code made it, so none of it is trusted."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bot.errors import UsageError
from bot.git import FULL_HASH
from bot.publish import acceptance
from bot.publish.github import events
from bot.publish.github.events import Finished, Proposal, Run
from bot.publish.github.repository import Repository
from bot.publish.markdown import summary
from bot.publish.pull_request import Review, load
from bot.results.report import Report

OUTDATED = "the pull request has a newer commit, or is closed"


def comment_file(file: Path, config: str, job_id: str, env: Mapping[str, str]) -> str:
    """Says what was done."""
    if not (token := env.get("GITHUB_TOKEN")):
        raise UsageError("There is no token. Give the step `GITHUB_TOKEN: ${{ github.token }}`.")
    if not isinstance(finished := events.activity(env), events.Finished):
        return "Nothing to publish: the run was not for a pull request."
    repository = Repository.of_workflow(env, token, events.BOT)
    run = events.run(env, job_id, ())
    if not (found := review(repository, finished, run, load(file), config)):
        return f"Nothing to publish: {OUTDATED}."
    found.comment()
    found.set_status(fails_on_slowdown=True)
    if found.errors:
        raise found.errors[0]
    return "\n".join([*found.warnings, found.address or "Nothing needs a comment."])


def review(
    repository: Repository, finished: Finished, run: Run, report: Report, config: str
) -> Review | None:
    """None if the pull request has moved on or is closed."""
    proposal = _proposal(repository, finished, report, posixpath.normpath(config))
    # Only the label and the data branch can say these things.
    bare = replace(report, record=None, culprits=[], updates=[], trends={})
    try:
        bare = acceptance.apply({}, bare)
        summary.render(bare, summary.COMMENT_BYTES)
    except (ArithmeticError, LookupError, ValueError):
        raise UsageError("The report has values that cannot have been measured.") from None
    return Review(repository, proposal, run, bare) if proposal else None


def _proposal(
    repository: Repository, run: Finished, report: Report, config: str
) -> Proposal | None:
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
    return Proposal(report.head, base, run.pushed, pull.number)
