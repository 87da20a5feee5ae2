"""The command that publishes a report."""

import os
from pathlib import Path

import click

from bot.errors import UsageError


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--config", default="laggard.toml", help="The config that the report must be of.")
@click.option("--id", "job_id", default="", help="The input id of the job that measured.")
def publish(file: Path, config: str, job_id: str) -> None:
    """Comment a fork's report, or store that of a `record` whose push failed.

    It comments in a workflow_run job, with the token in GITHUB_TOKEN, and runs no code from the
    pull request. Anywhere else it stores.

    \b
      laggard publish report.json
    """
    is_relay = os.environ.get("GITHUB_EVENT_NAME") == "workflow_run"
    click.echo(_comment(file, config, job_id) if is_relay else _store(file))


def _comment(file: Path, config: str, job_id: str) -> str:
    from bot.flows import relay
    from bot.flows.publish import load
    from bot.github import events
    from bot.github.repository import Repository

    if not (token := os.environ.get("GITHUB_TOKEN")):
        raise UsageError("There is no token. Give the step `GITHUB_TOKEN: ${{ github.token }}`.")
    if not isinstance(finished := events.activity(os.environ), events.Finished):
        return "Nothing to publish: the run was not for a pull request."
    repository = Repository.of_workflow(os.environ, token, events.BOT)
    run = events.run(os.environ, job_id, ())
    if not (review := relay.review(repository, finished, run, load(file), config)):
        return f"Nothing to publish: {relay.OUTDATED}."
    review.comment()
    review.set_status(fails_on_slowdown=True)
    if review.errors:
        raise review.errors[0]
    return "\n".join([*review.warnings, review.address or "Nothing needs a comment."])


def _store(file: Path) -> str:
    import tempfile

    from bot import git
    from bot.flows.storing import store
    from bot.formats import report_file
    from bot.store.branch import DataBranch

    report = report_file.load(file)
    with tempfile.TemporaryDirectory(prefix="laggard-") as scratch:
        store(report, DataBranch(git.discover(Path.cwd()), Path(scratch, "data")))
    return f"Stored {report.head[:7]} on laggard-data."
