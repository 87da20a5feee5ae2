"""The commands that measure one side."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.commands import options, output
from bot.commands.progress_bar import open_with_progress
from bot.errors import LaggardError

if TYPE_CHECKING:
    from bot.results.matrix import Job


@click.command()
@options.common
@options.of_job
@click.option(
    "--csv", type=options.FILE, callback=options.writable, help="Write the results as CSV."
)
def run(
    job: "Job", config: Path | None, only: tuple[str, ...], json: Path | None, csv: Path | None
) -> None:
    """Measure the working tree alone.

    \b
      laggard run --json results.json --csv results.csv
    """
    with open_with_progress() as resources:
        import rich

        from bot.compare import commits as flow
        from bot.compare.workspace import Workspace
        from bot.publish.terminal import sweeps
        from bot.publish.terminal.sweep_cells import cells

        workspace = Workspace(resources, Path.cwd(), config, only, job=job)
        report = flow.run(workspace, workspace.working_tree(), with_references=True)
    placed = cells(workspace.cases, report)
    if csv:
        csv.write_text(sweeps.as_csv(placed), encoding="utf-8", newline="")
    output.show(report, json)
    for table in sweeps.tables(placed):
        rich.print(table)
    sys.exit(report.exit_code)


@click.command()
@options.common
def calibrate(config: Path | None, only: tuple[str, ...], json: Path | None) -> None:
    """Measure this runner's noise, and suggest thresholds.

    \b
      laggard calibrate --only encoder
    """
    with open_with_progress() as resources:
        import rich

        from bot.compare import calibrate as flow
        from bot.compare.workspace import Workspace
        from bot.publish.terminal import tables

        result = flow.calibrate(Workspace(resources, Path.cwd(), config, only))
    output.save(result, json)
    rich.print(tables.calibration(result))
    click.echo(tables.thresholds_as_toml(result))
    sys.exit(LaggardError.exit_code if result.failures else 0)
