"""What the commands have in common."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from bot.errors import UsageError

if TYPE_CHECKING:
    from bot.flows.workshop import Workshop
    from bot.model.progress import Progress
    from bot.model.report import Report
    from bot.model.results import Listing

FILE = click.Path(dir_okay=False, path_type=Path)


def writable(_context: click.Context, _option: click.Parameter, file: Path | None) -> Path | None:
    if file and not os.access(file if file.exists() else file.parent, os.W_OK):
        raise click.BadParameter(f"cannot write {file}. Does its folder exist?")
    return file


json_option = click.option("--json", type=FILE, callback=writable, help="Write the result as data.")


def options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option(
            "--only", multiple=True, metavar="NAME", help="Only this benchmark. Repeatable."
        ),
        click.option("--config", type=FILE, help="Default: laggard.toml at the repository's root."),
    ):
        command = option(command)
    return command


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    """For a job of a matrix. The command gets them as `job`."""

    @click.option("--shard", default="", metavar="I/N", help="Only the Ith of N shares of cases.")
    @click.option("--runner", default="", metavar="KIND", help="This runner's kind, for a merge.")
    @click.option("--runners", default="", metavar="KINDS", help="All to be merged, as in cpu,gpu.")
    @functools.wraps(command)
    def with_job(shard: str, runner: str, runners: str, **others: object) -> None:
        from bot.model.job import Job

        command(job=Job.parse(shard, runner, runners), **others)

    return with_job


@contextlib.contextmanager
def workshop() -> Iterator["Workshop"]:
    if sys.platform == "win32":
        raise UsageError("Laggard needs Linux or macOS. On Windows, run it under WSL.")
    from bot.flows.workshop import open_workshop

    with _progress_bar() as progress, open_workshop(progress) as opened:
        opened.launchers.start(None, 1)  # imports the runtime while this imports the rest
        yield opened


@contextlib.contextmanager
def _progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        yield lambda _step, _done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from bot.render.words import printable

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    # Drawn between pairs, as a refresh thread would disturb the timing.
    with Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda step, done: bar.update(
            task, description=printable(step), completed=done, refresh=True
        )


def save(result: object, file: Path | None) -> None:
    if file:
        from bot.formats import report_file

        file.write_bytes(report_file.dump(result))


def show(result: "Report | Listing", file: Path | None) -> None:
    import rich

    from bot.model.results import Listing
    from bot.render import results, terminal

    save(result, file)
    rich.print(results.table(result) if isinstance(result, Listing) else terminal.report(result))


def finish(result: "Report | Listing", file: Path | None) -> NoReturn:
    show(result, file)
    sys.exit(result.exit_code)
