"""Measures commits, and stores them on the data branch."""

import sys
from pathlib import Path

import click

from bot.commands import output
from bot.compare.workspace import Workspace
from bot.history.backfill import unrecorded
from bot.history.record import data_branch, measure_commit
from bot.history.store.push import store
from bot.process.resources import Resources
from bot.results.matrix import Job


def main(
    resources: Resources,
    commit: str,
    config: Path | None,
    only: tuple[str, ...],
    json: Path | None,
    **job_options: str,
) -> None:
    with output.progress_bar(resources) as resources:
        workspace = Workspace(resources, Path.cwd(), config, only, job=Job.parse(**job_options))
        first, is_range, last = commit.partition("..")
        commits = unrecorded(workspace, first, last) if is_range else [workspace.resolve(commit)]
        codes = [_record(workspace, each, json) for each in commits]
    if not codes:
        click.echo("Every commit of that range has its results already.")
    sys.exit(max(codes, default=0))


def _record(workspace: Workspace, commit: str, json: Path | None) -> int:
    report = measure_commit(workspace, commit)
    try:
        click.echo(store(report, data_branch(workspace)))
    finally:
        output.show(report, json)
    return report.exit_code
