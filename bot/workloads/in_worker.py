"""Starts a side's worker, and brings it to where it can be timed."""

import contextlib
import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.build.target import Subject
from bot.config import Case
from bot.process.launchers import Launchers
from bot.process.sampler import Contender, blaming, explaining
from bot.process.worker import Worker
from bot.workloads.onnx import session_settings
from bot.workloads.user_code import Programs

if TYPE_CHECKING:
    from bot.host.gpu import Gpu
    from bot.workloads.stored.feeds import Replays

RUNTIME_MODULE = "/onnxruntime/__init__.py"


class Starter:
    def __init__(
        self, launchers: Launchers, scratch: Path, cpus: list[int], notes: list[str]
    ) -> None:
        self._launchers, self._scratch, self._cpus, self._notes = launchers, scratch, cpus, notes
        self.programs = Programs(launchers, scratch, cpus)
        self.gpus: dict[int, Gpu | None] = {}

    @contextlib.contextmanager
    def contender(
        self, case: Case, subject: Subject, side: str, **wishes: Any
    ) -> Iterator[Contender]:
        """A fresh worker, loaded and warmed up. `wishes` are added to its job."""
        job = (
            session_settings.describe(case, subject, side != "base", self._cpus, self._scratch)
            | wishes
        )
        if job["threads"] < case.threads:
            self._notes.append(
                f"{case.name} ran on {job['threads']} threads: no more CPUs are allowed."
            )
        with contextlib.ExitStack() as cleanup:
            with explaining(side, subject):
                if case.stored and not job["feed"]:
                    job["feed"] = self._replays.feed(case, subject, job, side != "base")
                worker = cleanup.enter_context(self._worker(case, subject))
            contender = Contender(side, worker, subject, job, self.gpu(case))
            if subject.function and self.programs.imports(case, subject) is None:
                contender.ask("log_imports")
                with blaming(side):
                    self.programs.require_own_imports(case, subject)
            yield contender

    def runtime_folder(self, case: Case, subject: Subject) -> str:
        """A function or a command has one only once it has run, and if it imported one."""
        if subject.program:
            files = self.programs.imports(case, subject) or ()
            return next((os.path.realpath(f) for f in files if f.endswith(RUNTIME_MODULE)), "")
        with self._worker(case, subject) as worker:
            return str(worker.ask("locate_runtime")["folder"])

    def gpu(self, case: Case) -> "Gpu | None":
        if not case.on_nvidia:
            return None
        from bot.host import gpu  # NVML's bindings are slow to import

        if (device := session_settings.device(case)) not in self.gpus:
            self.gpus[device] = gpu.find(device)
        return self.gpus[device]

    @functools.cached_property
    def _replays(self) -> "Replays":
        from bot.workloads.stored.feeds import Replays  # numpy is slow to import

        return Replays(self._scratch, self._worker, self._notes)

    def _worker(self, case: Case, subject: Subject) -> contextlib.AbstractContextManager[Worker]:
        if subject.function:
            return self.programs.function_worker(case, subject)
        launcher = self._launchers.get(subject.python)
        return contextlib.closing(Worker(launcher, case.benchmark.timeout))
