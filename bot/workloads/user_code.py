"""What functions and commands share: each runs in its own side's checkout, and is held to it."""

import contextlib
import os

from bot.build import import_check
from bot.build.target import Target
from bot.errors import BenchmarkError
from bot.process import environment
from bot.workloads.shared_context import Context
from bot.workloads.workload import Workload

RUNTIME_MODULE = "/onnxruntime/__init__.py"


class UserCode(Workload):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._log = context.scratch / "imports"
        self._imports: dict[object, set[str]] = {}
        """The files of the modules that each target took on its first run."""

    def environment(self, target: Target) -> dict[str, str]:
        """For a process that starts now."""
        assert target.workdir
        self.context.launchers.settle()
        if log := None if self.is_checked(target) else self._log:
            log.write_bytes(b"")
        threads = min(target.case.threads, len(self.context.cpus))
        return environment.for_user_code(target.workdir, target.python, threads, log)

    def is_checked(self, target: Target) -> bool:
        return _key(target) in self._imports

    def check_imports(self, target: Target) -> None:
        """After its first run."""
        assert target.workdir
        what = f"The {target.case.benchmark.kind}"
        imported = import_check.require_own_imports(what, self._log, target.workdir)
        self._imports[_key(target)] = imported

    def share_runtime(self, base: Target, head: Target) -> bool:
        return bool(runtime := self._runtime(head)) and runtime == self._runtime(base)

    def _runtime(self, target: Target) -> str:
        """Empty if it imports no onnxruntime."""
        with contextlib.suppress(BenchmarkError):  # measuring meets it again
            self.try_once(target)
        files = self._imports.get(_key(target), ())
        return next((os.path.realpath(f) for f in files if f.endswith(RUNTIME_MODULE)), "")


def _key(target: Target) -> object:
    return target.case.own.name, target.root, target.python
