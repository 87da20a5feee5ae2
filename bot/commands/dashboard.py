"""The command that builds the dashboard."""

import os
from pathlib import Path

import click

from bot.errors import UsageError


@click.command(short_help="Turn the stored history into a static site.")
@click.argument("folder", default="laggard-site", type=click.Path(file_okay=False, path_type=Path))
@click.option("--allow-private", is_flag=True, help="Build in a private repository's workflow too.")
def dashboard(folder: Path, allow_private: bool) -> None:
    """Turn the branch laggard-data into a site that opens from disk or GitHub Pages.

    \b
      laggard dashboard site && open site/index.html
    """
    from bot import git
    from bot.publish.dashboard.build import build
    from bot.publish.github import pages
    from bot.words import counted, printable

    if not (allow_private or pages.may_publish(os.environ)):
        raise UsageError(
            "This repository is not known to be public, and a Pages site usually is. The dashboard "
            "shows commit subjects, benchmark names and timings. To go ahead, add --allow-private."
        )
    overview = build(folder, git.discover(Path.cwd()), pages.credentials(os.environ))
    for note in overview.notes:
        click.echo(printable(note))
    benchmarks = counted(len(overview.timelines), "benchmark")
    click.echo(f"Wrote the dashboard of {benchmarks}: {(folder / 'index.html').resolve().as_uri()}")
