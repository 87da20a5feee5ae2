"""Measures commits, and stores them on the data branch."""

import sys
from pathlib import Path
from typing import Any

import click

from bot.commands import output
from bot.commands.measuring import open_workspace
from bot.compare.workspace import Workspace
from bot.history.record import data_branch, measure_commit, unrecorded
from bot.history.store.push import store


def main(commit: str, json: Path | None, **options: Any) -> None:
    with open_workspace(**options) as workspace:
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
