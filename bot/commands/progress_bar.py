"""Opens the resources, with a progress bar on a terminal."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bot.errors import UsageError

if TYPE_CHECKING:
    from bot.process.resources import Resources
    from bot.progress import Progress


@contextlib.contextmanager
def open_with_progress() -> Iterator["Resources"]:
    if sys.platform == "win32":
        raise UsageError("Laggard needs Linux or macOS. On Windows, run it under WSL.")
    from bot.process.resources import open_resources

    with _progress_bar() as progress, open_resources(progress) as opened:
        opened.launchers.start(None, 1)  # imports the runtime while this imports the rest
        yield opened


@contextlib.contextmanager
def _progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        yield lambda _step, _done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from bot.words import printable

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    # Drawn between pairs, as a refresh thread would disturb the timing.
    with Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda step, done: bar.update(
            task, description=printable(step), completed=done, refresh=True
        )
