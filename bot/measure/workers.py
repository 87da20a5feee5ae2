"""The controller's end of the worker processes."""

import contextlib
import json
import os
import re
import signal
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bot.errors import BenchmarkError, WorkerKilledError
from bot.measure.guard import guarded

WORKER_FOLDER = Path(__file__).parent.parent / "worker"
LAUNCH_TIMEOUT = 120.0
MAX_ERROR_LENGTH = 1500
OUT_OF_MEMORY = re.compile(r"out of memory|failed to allocate|bad_alloc|ALLOC_FAILED", re.I)
ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENBLAS_NUM_THREADS": "1",  # numpy's pool would spin beside the model
    "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # numbers GPUs as nvidia-smi does
}


class Channel:
    """JSON lines over a socket of their own, so that nothing a model prints can garble them."""

    def __init__(self, timeout: float) -> None:
        self.socket, self.far_end = socket.socketpair()
        self.socket.settimeout(timeout)
        self._lines = self.socket.makefile("rb")

    def receive(self) -> dict[str, Any]:
        if not (line := self._lines.readline()):
            raise ConnectionResetError
        reply: dict[str, Any] = json.loads(line)
        return reply

    def close(self) -> None:
        for end in (self._lines, self.socket, self.far_end):
            end.close()


class Launcher:
    """A Python process that forks workers. `python` is None for Laggard's own."""

    def __init__(self, python: str | None, cleanup: contextlib.ExitStack) -> None:
        self._name = python or sys.executable
        self._channel = cleanup.enter_context(contextlib.closing(Channel(LAUNCH_TIMEOUT)))
        # -E: the user's PYTHONPATH is meant for their interpreter, not for ours.
        interpreter = [python] if python else [sys.executable, "-E"]
        with self._channel.far_end as far_end, self._reporting_failure():
            command = [*interpreter, str(WORKER_FOLDER / "main.py"), str(far_end.fileno())]
            environment = os.environ | ENVIRONMENT
            cleanup.enter_context(guarded(command, env=environment, pass_fds=[far_end.fileno()]))

    def fork(self, far_end: socket.socket) -> int:
        with far_end, self._reporting_failure():
            socket.send_fds(self._channel.socket, [b"fork"], [far_end.fileno()])
            return int(self._channel.receive()["pid"])

    def reap(self, pid: int) -> int:
        with self._reporting_failure():
            self._channel.socket.sendall(str(pid).encode())
            return int(self._channel.receive()["status"])

    @contextlib.contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BenchmarkError(
                f"{self._name} could not run the worker ({error.strerror or 'see the log'}). "
                "`python` must name Python 3.9 or newer, with numpy and onnxruntime."
            ) from error


class Launchers(contextlib.ExitStack):
    """One launcher for each interpreter, started on first use. After `close`, new ones start."""

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str | None, Launcher] = {}

    def get(self, python: str | None) -> Launcher:
        if python not in self._running:
            self._running[python] = Launcher(python, self)
            self.callback(self._running.pop, python)
        return self._running[python]


class Worker:
    """A process with one model. Between requests it is stopped, so its threads cannot spin."""

    def __init__(self, launcher: Launcher, timeout: float) -> None:
        self._launcher, self._timeout = launcher, timeout
        self._channel = Channel(timeout)
        self._status: int | None = None
        try:
            self.pid = launcher.fork(self._channel.far_end)
        except BenchmarkError:
            self._channel.close()
            raise

    def ask(self, do: str, **arguments: Any) -> dict[str, Any]:
        try:
            self._channel.socket.sendall(json.dumps({"do": do, **arguments}).encode() + b"\n")
            os.kill(self.pid, signal.SIGCONT)
            reply = self._channel.receive()
            os.kill(self.pid, signal.SIGSTOP)
        except TimeoutError:
            raise BenchmarkError(
                f"The model timed out: no answer in {self._timeout:g} s. "
                "If it needs longer, raise `timeout`."
            ) from None
        except OSError:
            raise self._death() from None
        if message := reply.get("error"):
            kind = WorkerKilledError if OUT_OF_MEMORY.search(message) else BenchmarkError
            raise kind(message[:MAX_ERROR_LENGTH])
        return reply

    def close(self) -> None:
        if self._status is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            self._channel.close()
            self._status = self._launcher.reap(self.pid)

    def _death(self) -> BenchmarkError:
        self.close()
        if self._status == -signal.SIGKILL:
            return WorkerKilledError(
                "The worker was killed, most likely for lack of memory. "
                "Lower `dims`, or use a larger runner."
            )
        status = self._status or 0
        how = signal.Signals(-status).name if status < 0 else f"exit code {status}"
        return BenchmarkError(
            f"The worker crashed with {how}. Run the model in ONNX Runtime alone to see why; "
            "if it needs particular inputs, set `ranges`."
        )
