"""The commands that keep and read the history."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import shared
from bot.errors import LaggardError

if TYPE_CHECKING:
    from bot.model.job import Job


@click.command()
@click.argument("commit", default="HEAD")
@shared.options
@shared.job_options
def record(
    commit: str, job: "Job", config: Path | None, only: tuple[str, ...], json: Path | None
) -> None:
    """Measure a commit, check recent ones, and push to the branch laggard-data.

    \b
      laggard record main
    """
    with shared.workshop() as workshop:
        from bot.flows.record import data_branch, measure_commit, store
        from bot.flows.workspace import Workspace

        workspace = Workspace(workshop, Path.cwd(), config, only, job=job)
        report = measure_commit(workspace, commit)
        try:
            store(report, data_branch(workspace))
        except LaggardError:
            shared.show(report, json)
            raise
    click.echo(f"Stored {report.head[:7]} on laggard-data.")
    shared.finish(report, json)
