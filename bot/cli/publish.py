"""The command that publishes a report."""

from pathlib import Path

import click

from bot.cli import shared


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def publish(file: Path) -> None:
    """Store the report of a `record` whose push failed.

    \b
      laggard publish report.json
    """
    with shared.workshop() as workshop:
        from bot import git
        from bot.flows.record import store
        from bot.formats import report_file
        from bot.store.branch import DataBranch

        report = report_file.load(file)
        store(report, DataBranch(git.discover(Path.cwd()), workshop.scratch / "data"))
    click.echo(f"Stored {report.head[:7]} on laggard-data.")
