"""The controller's end of a worker process."""

import contextlib
import json
import os
import re
import signal
import time
from collections.abc import Iterator
from typing import Any

from bot.errors import BenchmarkError, TimedOutError, WorkerKilledError
from bot.process.channel import Channel
from bot.process.launchers import Launcher
from bot.process.watchdog import kill_descendants

MAX_ERROR_LENGTH = 1500
OUT_OF_MEMORY = re.compile(
    r"out of memory|failed to allocate|bad_alloc|ALLOC_FAILED"
    r"|busy or unavailable",  # a GPU that admits one process at a time
    re.IGNORECASE,
)


class Worker:
    """Has one model or function. Between requests it is stopped, so its threads cannot spin."""

    def __init__(self, launcher: Launcher, timeout: float, kind: str = "model") -> None:
        self._launcher, self._timeout, self._kind = launcher, timeout, kind
        self._channel = Channel(timeout)
        self._status: int | None = None
        self.spells: list[tuple[float, float]] = []
        """From when to when it has worked on the last request."""
        try:
            self.pid = launcher.fork(self._channel.far_end)
        except BenchmarkError:
            self._channel.close()
            raise

    def ask(self, do: str, **arguments: Any) -> dict[str, Any]:
        self.request(do, **arguments)
        while (reply := self.resume(self._timeout)) is None:
            pass
        return reply

    def request(self, do: str, **arguments: Any) -> None:
        """Nothing happens until `resume`."""
        self.spells = []
        with self._reporting_death():
            self._channel.socket.sendall(json.dumps({"do": do, **arguments}).encode() + b"\n")

    def resume(self, seconds: float) -> dict[str, Any] | None:
        """Let it work for at most that long. Returns its reply, if that came."""
        with self._reporting_death():
            start = time.perf_counter()
            os.kill(self.pid, signal.SIGCONT)
            reply = self._channel.receive() if self._channel.wait(seconds) else None
            os.kill(self.pid, signal.SIGSTOP)
            self.spells.append((start, time.perf_counter()))
        if reply is None and sum(end - start for start, end in self.spells) >= self._timeout:
            raise TimedOutError.after(self._kind, self._timeout)
        if reply and (message := reply.get("error")):
            kind = WorkerKilledError if OUT_OF_MEMORY.search(message) else BenchmarkError
            raise kind(message[:MAX_ERROR_LENGTH])
        return reply

    def close(self) -> None:
        if self._status is None:
            if self._kind == "function":
                kill_descendants(self.pid)
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            self._channel.close()
            self._status = self._launcher.reap(self.pid)

    @contextlib.contextmanager
    def _reporting_death(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            raise self._death() from None

    def _death(self) -> BenchmarkError:
        self.close()
        if self._status == -signal.SIGKILL:
            return WorkerKilledError(
                "The worker was killed, most likely for lack of memory. "
                "Lower `dims` or `rows`, or use a larger runner."
            )
        status = self._status or 0
        how = signal.Signals(-status).name if status < 0 else f"exit code {status}"
        if self._kind != "model":
            return BenchmarkError(f"The function crashed with {how}. The log has its output.")
        return BenchmarkError(
            f"The worker crashed with {how}. Run the model in ONNX Runtime alone to see why; "
            "if it needs particular inputs, set `ranges`."
        )
