"""What a command keeps open while it measures: a scratch folder, launchers and a progress bar."""

import contextlib
import signal
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.process.launchers import Launchers
from bot.progress import Progress


@dataclass(frozen=True)
class Resources:
    scratch: Path
    launchers: Launchers
    progress: Progress


@contextlib.contextmanager
def open_resources(progress: Progress, scratch: Path | None = None) -> Iterator[Resources]:
    """A scratch folder that is given is not deleted."""
    # Cancelling a job then cleans up as Ctrl-C does, even if its runner was started ignoring that.
    for cancellation in (signal.SIGINT, signal.SIGTERM):
        signal.signal(cancellation, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup:
        if scratch is None:
            made = tempfile.TemporaryDirectory(prefix="laggard-", ignore_cleanup_errors=True)
            scratch = Path(cleanup.enter_context(made))
        yield Resources(
            scratch.resolve(), cleanup.enter_context(contextlib.closing(Launchers())), progress
        )
