"""The commands that keep and read the history."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.commands import options, output
from bot.commands.progress_bar import open_with_progress

if TYPE_CHECKING:
    from bot.compare.workspace import Workspace
    from bot.results.matrix import Job


@click.command(short_help="Measure a commit, store it, and check recent ones.")
@click.argument("commit", default="HEAD", metavar="[COMMIT | OLD..NEW]")
@options.common
@options.of_job
def record(
    commit: str, job: "Job", config: Path | None, only: tuple[str, ...], json: Path | None
) -> None:
    """Measure a commit, check recent ones, and push to the branch laggard-data.

    A range fills in the commits that have no results yet, so it resumes where it stopped.

    \b
      laggard record main
      laggard record main~50..main
    """
    with open_with_progress() as resources:
        from bot.compare.workspace import Workspace
        from bot.history.backfill import unrecorded

        workspace = Workspace(resources, Path.cwd(), config, only, job=job)
        first, is_range, last = commit.partition("..")
        commits = unrecorded(workspace, first, last) if is_range else [workspace.resolve(commit)]
        codes = [_record(workspace, each, json) for each in commits]
    if not codes:
        click.echo("Every commit of that range has its results already.")
    sys.exit(max(codes, default=0))


def _record(workspace: "Workspace", commit: str, json: Path | None) -> int:
    from bot.history.record import data_branch, measure_commit
    from bot.history.store.push import store

    report = measure_commit(workspace, commit)
    try:
        click.echo(store(report, data_branch(workspace)))
    finally:
        output.show(report, json)
    return report.exit_code


@click.command(short_help="Try a config on a history.")
@click.argument("file", required=False, type=options.EXISTING)
@options.common
def replay(
    file: Path | None, config: Path | None, only: tuple[str, ...], json: Path | None
) -> None:
    """Show what the config would have raised on the stored history, or on a file.

    The file is a data.js of github-action-benchmark, or a CSV with the columns commit,
    benchmark, value and unit, oldest first.

    \b
      laggard replay --config stricter.toml history.csv
    """
    from bot.history.replay import replay_branch, replay_file
    from bot.history.wording import replayed

    result = replay_file(file, config, only) if file else replay_branch(config, only)
    output.save(result, json)
    click.echo(replayed(result))


@click.command("import", short_help="Store another tool's history.")
@click.argument("file", type=options.EXISTING)
@click.option("--config", type=options.FILE, help="The config whose history this is.")
def import_history(file: Path, config: Path | None) -> None:
    """Bring a data.js of github-action-benchmark, or a CSV history, into laggard-data.

    \b
      git show origin/gh-pages:dev/bench/data.js > data.js
      laggard import data.js
    """
    from bot.history import importing
    from bot.words import printable

    click.echo("\n".join(map(printable, importing.import_history(file, config))))
