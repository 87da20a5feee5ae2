"""Starts functions and commands, each in its own side's checkout."""

import contextlib
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.build import import_check
from bot.build.target import Subject
from bot.config import Benchmark, Case
from bot.errors import BenchmarkError, TimedOutError
from bot.process import environment
from bot.process.captured_output import Printed
from bot.process.channel import Channel
from bot.process.launchers import Launcher, Launchers
from bot.process.watchdog import guarded
from bot.process.worker import Worker

STOPWATCH = [sys.executable, "-I", "-S", str(environment.WORKER_FOLDER / "stopwatch.py")]
NOT_FOUND = 127
WATCH_INTERVAL = 0.25


@dataclass(frozen=True)
class Outcome:
    """One run of a command."""

    seconds: float
    peak_memory: int
    error: BenchmarkError | None


class Programs:
    def __init__(self, launchers: Launchers, scratch: Path, cpus: list[int]) -> None:
        self._launchers, self._scratch, self._cpus = launchers, scratch, cpus
        self.printed = Printed(scratch)
        self._imports: dict[tuple[str, Subject], set[str]] = {}

    @contextlib.contextmanager
    def function_worker(self, case: Case, subject: Subject) -> Iterator[Worker]:
        """From an interpreter of its own, so that no two share a layout or a hash seed."""
        self._launchers.settle()
        options = {"cwd": subject.root, "env": self._environment(case, subject)}
        launcher = Launcher(subject.python, "Function", **options)
        with contextlib.closing(launcher):
            launcher.wait_until_ready()
            with contextlib.closing(Worker(launcher, case.benchmark.timeout, "function")) as worker:
                yield worker

    def run(self, case: Case, subject: Subject) -> Outcome:
        """Its output is in `printed` until the next run."""
        self._launchers.settle()
        settings = case.benchmark
        for written in filter(None, (settings.results, settings.profile)):
            _clear(subject.root / written)
        command = environment.keeping_hook(settings.command or "").encode()
        cpus = " ".join(map(str, self._cpus[: case.threads]))
        with (
            contextlib.closing(Channel(settings.timeout)) as channel,
            self.printed.streams() as streams,
            guarded(
                [*STOPWATCH, str(channel.far_end.fileno()), cpus, command],
                cwd=subject.root,
                env=self._environment(case, subject),
                pass_fds=[channel.far_end.fileno()],
                **streams,
            ),
        ):
            channel.far_end.close()
            reply = self._await(channel, settings)
        if reply["status"]:
            self.printed.log()
        self.require_own_imports(case, subject)
        return Outcome(reply["seconds"], reply["peak"], _failure(reply["status"]))

    def _await(self, channel: Channel, settings: Benchmark) -> dict[str, Any]:
        deadline = time.monotonic() + settings.timeout
        while not channel.wait(min(WATCH_INTERVAL, settings.timeout)):
            self.printed.limit(holds_results=bool(settings.format and not settings.results))
            if time.monotonic() >= deadline:
                self.printed.log()
                raise TimedOutError.after("command", settings.timeout)
        try:
            return channel.receive()
        except ConnectionResetError:  # it signalled its whole process group
            return {"seconds": 0.0, "peak": 0, "status": -signal.SIGTERM}

    def imports(self, case: Case, subject: Subject) -> set[str] | None:
        """The files of the modules that it took on its first run, if it has had one."""
        return self._imports.get((case.own.name, subject))

    def require_own_imports(self, case: Case, subject: Subject) -> None:
        if subject.program and self.imports(case, subject) is None:
            log, what = self._scratch / "imports", "function" if subject.function else "command"
            imported = import_check.require_own_imports(f"The {what}", log, subject.program)
            self._imports[case.own.name, subject] = imported

    def _environment(self, case: Case, subject: Subject) -> dict[str, str]:
        assert subject.program
        log = None
        if self.imports(case, subject) is None:
            (log := self._scratch / "imports").write_bytes(b"")
        threads = min(case.threads, len(self._cpus))
        return environment.for_programs(subject.program, subject.python, threads, log)


def _clear(file: Path) -> None:
    """What an earlier run wrote, or a commit holds, must not pass for this run's."""
    try:
        file.unlink(missing_ok=True)
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BenchmarkError(
            f"Cannot replace {file.name}: {error.strerror}. `results` and `profile` name files."
        ) from None


def _failure(status: int) -> BenchmarkError | None:
    if not status:
        return None
    how = f"exit code {status}" if status > 0 else f"signal {-status}"
    message = f"The command failed with {how}. The log has its output."
    if status == NOT_FOUND:
        message += " It runs in a fresh checkout, so make what git ignores with `setup`."
    return BenchmarkError(message)
