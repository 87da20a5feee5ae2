"""Prints progress and results, and writes results as data."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import rich
from rich.console import Console

from bot.formats import report_file
from bot.process.resources import Resources
from bot.publish.terminal import other_tools, tables
from bot.results.other_tools import Listing
from bot.results.report import Report
from bot.words import printable


def save(result: object, file: Path | None) -> None:
    if file:
        file.write_bytes(report_file.dump(result))


def show(result: Report | Listing, file: Path | None) -> int:
    """Gives the result's exit code."""
    save(result, file)
    rich.print(other_tools.table(result) if isinstance(result, Listing) else tables.report(result))
    return result.exit_code


@contextlib.contextmanager
def progress_bar(resources: Resources) -> Iterator[Resources]:
    if not sys.stderr.isatty():
        yield resources
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn  # 10 ms

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    # Drawn between pairs, as a refresh thread would disturb the timing.
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    task = bar.add_task("Starting", total=1)

    def draw(step: str, done: float) -> None:
        bar.update(task, description=printable(step), completed=done, refresh=True)

    with bar:
        yield replace(resources, progress=draw)
