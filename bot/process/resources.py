"""The means to measure, with or without a repository."""

import contextlib
import signal
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.process.launchers import Launchers
from bot.progress import Progress


@dataclass(frozen=True)
class Workshop:
    scratch: Path
    launchers: Launchers
    progress: Progress


@contextlib.contextmanager
def open_workshop(progress: Progress, scratch: Path | None = None) -> Iterator[Workshop]:
    """A scratch folder that is given outlives the workshop."""
    # Cancelling a job then cleans up as Ctrl-C does, even if its runner was started ignoring that.
    for cancellation in (signal.SIGINT, signal.SIGTERM):
        signal.signal(cancellation, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup:
        if scratch is None:
            made = tempfile.TemporaryDirectory(prefix="laggard-", ignore_cleanup_errors=True)
            scratch = Path(cleanup.enter_context(made))
        yield Workshop(
            scratch.resolve(), cleanup.enter_context(contextlib.closing(Launchers())), progress
        )
