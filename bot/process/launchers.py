"""The processes that workers are forked from.

Forks share their launcher's address layout, which can move a model's peak memory by several
percent. So a launcher serves both sides of one round, and never two replicates of a case.
"""

import contextlib
import socket
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bot.errors import BenchmarkError
from bot.host.cgroups import Cgroups
from bot.host.cpus import usable_cpus
from bot.process.channel import Channel
from bot.process.environment import WORKER_FOLDER, for_models
from bot.process.watchdog import guarded

LAUNCH_TIMEOUT = 120.0
LARGEST_BATCH = 6
SESSION = "onnx.session:Session"
Key = tuple[str | None, bool]
"""An interpreter, and whether its launchers import the runtime before they fork."""


class Launcher:
    """`python` is None for Laggard's own. `options` are those of Popen."""

    def __init__(
        self, python: str | None, kind: str = SESSION, *, preloads: bool = True, **options: Any
    ) -> None:
        self._name, self._is_ready = python or sys.executable, False
        # -E: the user's PYTHONPATH is meant for their code, not for our runtime.
        interpreter = [self._name] if python or options else [self._name, "-E"]
        with contextlib.ExitStack() as cleanup, self._reporting_failure():
            self._channel = cleanup.enter_context(contextlib.closing(Channel(LAUNCH_TIMEOUT)))
            with self._channel.far_end as far_end:
                descriptor = far_end.fileno()
                command = [*interpreter, str(WORKER_FOLDER / "main.py"), str(descriptor), kind]
                command += ["preload"] * preloads
                process = guarded(
                    command, pass_fds=[descriptor], **options or {"env": for_models()}
                )
                cleanup.enter_context(process)
            self.close = cleanup.pop_all().close

    def wait_until_ready(self) -> None:
        if not self._is_ready:
            with self._reporting_failure():
                self._is_ready = self._channel.receive()["ready"]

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


class Launchers:
    """Starts them several at once, on all CPUs, and never while anything is being timed."""

    def __init__(self) -> None:
        self._queues: dict[Key, list[Launcher]] = defaultdict(list)
        self._used: set[Key] = set()

    def start(self, python: str | None, count: int, preloads: bool = True) -> None:
        """Have that many on their way, without waiting for them."""
        queue = self._queues[python, preloads]
        while len(queue) < count:
            queue.append(Launcher(python, preloads=preloads))

    def get(self, python: str | None, preloads: bool = True) -> Launcher:
        """This round's launcher for an interpreter."""
        if not (queue := self._queues[python, preloads]):
            self.start(python, min(len(usable_cpus(Cgroups())), LARGEST_BATCH), preloads)
        self.settle()
        self._used.add((python, preloads))
        queue[0].wait_until_ready()
        return queue[0]

    def settle(self) -> None:
        """Wait for those that are starting, which would disturb a measurement."""
        for queue in self._queues.values():
            for launcher in queue:
                with contextlib.suppress(BenchmarkError):  # its own cases will report that
                    launcher.wait_until_ready()

    def next_round(self) -> None:
        while self._used:
            self._queues[self._used.pop()].pop(0).close()

    def close(self) -> None:
        for queue in self._queues.values():
            while queue:
                queue.pop().close()
