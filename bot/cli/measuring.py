"""The commands that measure one side."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import shared
from bot.errors import LaggardError

if TYPE_CHECKING:
    from bot.model.job import Job


@click.command()
@shared.options
@shared.job_options
def run(job: "Job", config: Path | None, only: tuple[str, ...], json: Path | None) -> None:
    """Measure the working tree alone.

    \b
      laggard run --json results.json
    """
    with shared.workshop() as workshop:
        from bot.flows import run as flow
        from bot.flows.workspace import Workspace

        workspace = Workspace(workshop, Path.cwd(), config, only, job=job)
        report = flow.run(workspace, workspace.working_tree())
    shared.finish(report, json)


@click.command()
@shared.options
def calibrate(config: Path | None, only: tuple[str, ...], json: Path | None) -> None:
    """Measure this runner's noise, and suggest thresholds.

    \b
      laggard calibrate --only encoder
    """
    with shared.workshop() as workshop:
        import rich

        from bot.flows import calibrate as flow
        from bot.flows.workspace import Workspace
        from bot.render import terminal

        result = flow.calibrate(Workspace(workshop, Path.cwd(), config, only))
    shared.save(result, json)
    rich.print(terminal.calibration(result))
    click.echo(terminal.thresholds_as_toml(result))
    sys.exit(LaggardError.exit_code if result.failures else 0)
