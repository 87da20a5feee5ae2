"""Runs one shell command under a stopwatch."""

import contextlib
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bot.errors import BenchmarkError, TimedOutError
from bot.process import environment, family
from bot.process.captured_output import CapturedOutput
from bot.process.channel import Channel
from bot.process.watchdog import guarded

STOPWATCH = [sys.executable, "-I", "-S", str(environment.WORKER_FOLDER / "stopwatch.py")]
NOT_FOUND = 127
WATCH_INTERVAL = 0.25


@dataclass(frozen=True)
class Outcome:
    seconds: float
    peak_memory: int
    status: int

    @property
    def error(self) -> BenchmarkError | None:
        how = f"exit code {self.status}" if self.status > 0 else f"signal {-self.status}"
        message = f"The command failed with {how}. The log has its output."
        if self.status == NOT_FOUND:
            message += " It runs in a fresh checkout, so make what git ignores with `setup`."
        return BenchmarkError(message) if self.status else None


def run(
    command: str,
    cpus: list[int],
    timeout: float,
    output: CapturedOutput,
    watch: family.PeakWatch | None = None,
    **options: Any,
) -> Outcome:
    """`options` are those of Popen. With no `cpus` it may use all. A `watch` spoils its time."""
    with contextlib.closing(Channel(timeout)) as channel, output.streams() as streams:
        descriptor, script = channel.far_end.fileno(), environment.keeping_hook(command).encode()
        arguments = [str(descriptor), " ".join(map(str, cpus))]
        line: list[str | bytes] = [*STOPWATCH, *arguments, script]
        with guarded(line, pass_fds=[descriptor], **streams, **options) as stopwatch:
            channel.far_end.close()

            def look() -> None:
                output.limit()
                if watch:
                    watch.look(family.with_descendants([stopwatch.pid])[1:])

            interval = family.WATCH_INTERVAL if watch else WATCH_INTERVAL
            outcome = _await(channel, timeout, output, look, interval)
    if outcome.status:
        output.log()
    return outcome


def _await(
    channel: Channel,
    timeout: float,
    output: CapturedOutput,
    look: Callable[[], None],
    interval: float,
) -> Outcome:
    deadline = time.monotonic() + timeout
    while not channel.wait(min(interval, timeout)):
        look()
        if time.monotonic() >= deadline:
            output.log()
            raise TimedOutError.after("command", timeout)
    try:
        return Outcome(*channel.receive().values())
    except ConnectionResetError:  # it signalled its whole process group
        return Outcome(0.0, 0, -signal.SIGTERM)
