"""The command that publishes a report."""

import os
from pathlib import Path

import click


@click.command(short_help="Comment or store a saved report.")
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
    if os.environ.get("GITHUB_EVENT_NAME") == "workflow_run":
        from bot.publish.forks import comment_file

        click.echo(comment_file(file, config, job_id, os.environ))
    else:
        from bot.history.store.push import store_file

        click.echo(store_file(file))
