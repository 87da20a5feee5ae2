"""The options that commands share."""

import functools
import os
from collections.abc import Callable
from pathlib import Path

import click

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)


def writable(_context: click.Context, _option: click.Parameter, file: Path | None) -> Path | None:
    if file and not os.access(file if file.exists() else file.parent, os.W_OK):
        raise click.BadParameter(f"cannot write {file}. Does its folder exist?")
    return file


json = click.option("--json", type=FILE, callback=writable, help="Write the result as data.")


def common(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json,
        click.option(
            "--only", multiple=True, metavar="NAME", help="Only this benchmark. Repeatable."
        ),
        click.option("--config", type=FILE, help="Default: laggard.toml at the repository's root."),
    ):
        command = option(command)
    return command


def of_job(command: Callable[..., None]) -> Callable[..., None]:
    """For a job of a matrix. The command gets them as `job`."""

    @click.option("--shard", default="", metavar="I/N", help="Only the Ith of N shares of cases.")
    @click.option("--runner", default="", metavar="KIND", help="This runner's kind, for a merge.")
    @click.option("--runners", default="", metavar="KINDS", help="All to be merged, as in cpu,gpu.")
    @functools.wraps(command)
    def with_job(shard: str, runner: str, runners: str, **others: object) -> None:
        from bot.results.matrix import Job

        command(job=Job.parse(shard, runner, runners), **others)

    return with_job
