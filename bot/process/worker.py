"""The controller's end of a worker process."""

import contextlib
import json
import os
import re
import signal
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bot.errors import BenchmarkError, TimedOutError, WorkerKilledError, blaming
from bot.process.channel import Channel
from bot.process.family import WATCH_INTERVAL, Family, PeakWatch
from bot.process.launchers import Launcher

MAX_ERROR_LENGTH = 1500
OUT_OF_MEMORY = re.compile(
    r"out ?of ?memory|failed to allocate|bad_alloc|ALLOC_FAILED"
    r"|busy or unavailable",  # a GPU that admits one process at a time
    re.IGNORECASE,
)


class Worker:
    """Between requests it is stopped, so its threads cannot spin."""

    def __init__(
        self,
        launcher: Launcher,
        timeout: float,
        noun: str = "worker",
        crash: str = "The worker crashed with {}.",
        blame: tuple[str, Path | None] = ("", None),
    ) -> None:
        """`noun` and `crash` word its errors, and `blame` is their side and its folder."""
        self._launcher, self._timeout = launcher, timeout
        self._noun, self._crash, self._blame = noun, crash, blame
        self._channel = Channel(timeout)
        self._status: int | None = None
        self._worked = 0.0
        self.slices: list[tuple[float, float]] = []
        """From when to when it has worked on the last request."""
        self.family: Family | None = None
        """Set for work that may start processes, which then rest whenever it does."""
        try:
            with blaming(*blame):
                self.pid = launcher.fork(self._channel.far_end)
        except BenchmarkError:
            self._channel.close()
            raise

    @property
    def is_open(self) -> bool:
        return self._status is None

    def ask(self, do: str, **arguments: Any) -> dict[str, Any]:
        self.request(do, **arguments)
        while (reply := self.resume(self._timeout)) is None:
            pass
        return reply

    def ask_watched(self, watch: PeakWatch, do: str, **arguments: Any) -> None:
        """While it works, `watch` looks at its memory and that of its family."""
        self.request(do, **arguments)
        while self.resume(WATCH_INTERVAL) is None:
            watch.look(self.processes())
        for _ in range(2):
            watch.look(self.processes())

    def processes(self) -> list[int]:
        return [self.pid, *(self.family.members if self.family else ())]

    def request(self, do: str, **arguments: Any) -> None:
        """Nothing happens until `resume`."""
        self.slices, self._worked = [], 0.0
        with self._reporting():
            self._channel.socket.sendall(json.dumps({"do": do, **arguments}).encode() + b"\n")

    def resume(self, seconds: float) -> dict[str, Any] | None:
        """Let it work for at most that long. Returns its reply, if that came."""
        with self._reporting():
            start = time.perf_counter()
            if self.family:
                self.family.send(signal.SIGCONT)
            os.kill(self.pid, signal.SIGCONT)
            reply = self._channel.receive() if self._channel.wait(seconds) else None
            os.kill(self.pid, signal.SIGSTOP)
            self.slices.append((start, time.perf_counter()))
            if self.family:
                self.family.stop()
            self._worked += self.slices[-1][1] - start
            if reply is None and self._worked >= self._timeout:
                raise TimedOutError.after(self._noun, self._timeout)
            if reply and (message := reply.get("error")):
                kind = WorkerKilledError if OUT_OF_MEMORY.search(message) else BenchmarkError
                raise kind(message[:MAX_ERROR_LENGTH])
        return reply

    def close(self) -> None:
        if self.is_open:
            if self.family:
                self.family.send(signal.SIGKILL)
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            self._channel.close()
            self._status = self._launcher.reap(self.pid)

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        with blaming(*self._blame):
            try:
                yield
            except OSError:
                raise self._death() from None

    def _death(self) -> BenchmarkError:
        self.close()
        if (status := self._status or 0) == -signal.SIGKILL:
            return WorkerKilledError(
                "The worker was killed, most likely for lack of memory. "
                "Lower `dims` or `rows`, or use a larger runner."
            )
        how = signal.Signals(-status).name if status < 0 else f"exit code {status}"
        return BenchmarkError(self._crash.format(how))
