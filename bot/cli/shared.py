"""What the commands have in common."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from bot.errors import UsageError

if TYPE_CHECKING:
    from bot.flows.workshop import Workshop
    from bot.model.calibration import Calibration
    from bot.model.progress import Progress
    from bot.model.report import Report

FILE = click.Path(dir_okay=False, path_type=Path)


def _writable(_context: click.Context, _option: click.Parameter, file: Path | None) -> Path | None:
    if file and not os.access(file if file.exists() else file.parent, os.W_OK):
        raise click.BadParameter(f"cannot write {file}. Does its folder exist?")
    return file


def options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--json", type=FILE, callback=_writable, help="Write the result as data."),
        click.option(
            "--only", multiple=True, metavar="NAME", help="Only this benchmark. Repeatable."
        ),
        click.option("--config", type=FILE, help="Default: laggard.toml at the repository's root."),
    ):
        command = option(command)
    return command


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


def save(result: "Report | Calibration", file: Path | None) -> None:
    if file:
        from bot.formats import report_file

        file.write_bytes(report_file.dump(result))


def show(report: "Report", file: Path | None) -> None:
    import rich

    from bot.render import terminal

    save(report, file)
    rich.print(terminal.report(report))


def finish(report: "Report", file: Path | None) -> NoReturn:
    show(report, file)
    sys.exit(report.exit_code)
