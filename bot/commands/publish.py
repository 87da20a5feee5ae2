"""Comments a fork's report, or stores that of a `record` whose push failed."""

import os
from pathlib import Path

import click

from bot.errors import UsageError
from bot.history.store.push import store_file
from bot.publish import forks
from bot.publish.github import events
from bot.publish.github.repository import Repository
from bot.publish.pull_request import load


def main(file: Path, config: str, job_id: str) -> None:
    is_for_fork = os.environ.get("GITHUB_EVENT_NAME") == "workflow_run"
    click.echo(_comment(file, config, job_id) if is_for_fork else store_file(file))


def _comment(file: Path, config: str, job_id: str) -> str:
    """Says what was done."""
    if not (token := os.environ.get("GITHUB_TOKEN")):
        raise UsageError("There is no token. Give the step `GITHUB_TOKEN: ${{ github.token }}`.")
    if not isinstance(fork := events.activity(os.environ), events.ForkRun):
        return "Nothing to publish: the run was not for a pull request."
    repository = Repository.of_workflow(os.environ, token, events.BOT)
    run = events.run(os.environ, job_id, ())
    if not (publisher := forks.publisher(repository, fork, run, load(file), config)):
        return f"Nothing to publish: {forks.OUTDATED}."
    publisher.comment()
    publisher.set_status(fails_on_slowdown=True)
    if publisher.errors:
        raise publisher.errors[0]
    return "\n".join([*publisher.warnings, publisher.address or "Nothing needs a comment."])
