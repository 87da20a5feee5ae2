"""What a command prints. It may hold secrets, so it goes to the log and never into a report."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from bot.errors import BenchmarkError
from bot.process.watchdog import STDERR

MOST_BYTES = 256_000_000
LOGGED_BYTES = 100_000


class CapturedOutput:
    """In files, as a pipe would make the command wait for its reader."""

    def __init__(self, scratch: Path) -> None:
        self.file = scratch / "stdout"
        self.holds_results = False
        self._files = {"stdout": self.file, "stderr": scratch / "stderr"}

    @contextlib.contextmanager
    def streams(self) -> Iterator[dict[str, BinaryIO]]:
        """For Popen. They append, or later lines would overwrite those sent to /dev/stdout."""
        with contextlib.ExitStack() as cleanup:
            for file in self._files.values():
                file.write_bytes(b"")
            yield {name: cleanup.enter_context(f.open("ab")) for name, f in self._files.items()}

    def limit(self) -> None:
        """Drop what has piled up, before it fills the disk."""
        for file in self._files.values():
            if file.stat().st_size > MOST_BYTES:
                os.truncate(file, 0)
                if self.holds_results and file == self.file:
                    raise BenchmarkError(
                        f"The command printed over {MOST_BYTES:,} bytes. Have it write its "
                        "results to a file, and name that in `results`."
                    )

    def log(self, comment: str = "", with_output: bool = True) -> None:
        with open(STDERR, "wb", closefd=False) as log:
            for file in self._files.values() if with_output else ():
                with file.open("rb") as printed:
                    printed.seek(max(file.stat().st_size - LOGGED_BYTES, 0))
                    log.write(printed.read(LOGGED_BYTES))
            log.write(f"\n{comment}\n".encode(errors="replace") if comment else b"")
