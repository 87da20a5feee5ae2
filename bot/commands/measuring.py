"""What the commands that measure share: a progress bar, and the workspace."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from bot.compare.workspace import Workspace
from bot.process.scratch_and_launchers import Resources
from bot.results.matrix import Job
from bot.words import printable


@contextlib.contextmanager
def open_workspace(
    resources: Resources, config: Path | None, only: Sequence[str], **job_options: str
) -> Iterator[Workspace]:
    with progress_bar(resources) as resources:
        yield Workspace(resources, Path.cwd(), config, only, job=Job.parse(**job_options))


@contextlib.contextmanager
def progress_bar(resources: Resources) -> Iterator[Resources]:
    if not sys.stderr.isatty():
        yield resources
        return
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    # Drawn between pairs, as a refresh thread would disturb the timing.
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    task = bar.add_task("Starting", total=1)

    def draw(step: str, done: float) -> None:
        bar.update(task, description=printable(step), completed=done, refresh=True)

    with bar:
        yield replace(resources, progress=draw)
