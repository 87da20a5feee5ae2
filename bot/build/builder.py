"""From a side and a case to a target: files checked out, `setup` run, interpreter found."""

import contextlib
import os
import posixpath
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.build import import_check
from bot.build.checkouts import Side
from bot.build.target import Target
from bot.config import Benchmark, Case
from bot.errors import BenchmarkError, GitError, LaggardError, MissingFileError, blaming
from bot.process import environment
from bot.process.environment import Workdir
from bot.process.watchdog import guarded

LFS_POINTER = b"version https://git-lfs"
IN_A_REPOSITORY = (
    "Commit it, make it with `setup`, or correct the path, which starts at the repository's root."
)


@dataclass
class Builder:
    """Knows no kind of benchmark: each workload asks it for the files that it needs."""

    side: Side
    checkout: Path
    """The user's own, where an interpreter that `setup` does not make may be."""
    sides: Path
    """The folder that holds every side's checkouts."""
    remedy: str = IN_A_REPOSITORY
    """For a file that is missing."""
    _built: dict[str, Workdir | LaggardError] = field(default_factory=dict)
    _written: dict[Path, int] = field(default_factory=dict)

    def target(self, case: Case, side: str, files: Sequence[Path] = ()) -> Target:
        """With no files to load, it runs in a whole checkout."""
        settings = case.benchmark
        workdir = self.workdir(settings) if settings.setup or not files else None
        folders = [workdir.root, self.checkout] if workdir else [self.checkout]
        python = _interpreter(settings.interpreter(case.runtime), folders)
        if not files:
            return Target(case, side, python, workdir=workdir)
        written = self._written.setdefault(files[0], files[0].stat().st_mtime_ns)
        return Target(case, side, python, tuple(files), written)

    def workdir(self, benchmark: Benchmark) -> Workdir:
        """A whole checkout, after its `setup`. Each distinct command runs once."""
        if (setup := benchmark.setup or "") not in self._built:
            try:
                made = self._built[setup] = Workdir(
                    self.side.whole(setup), self.checkout, self.sides
                )
                if setup:
                    _run_setup(setup, benchmark.setup_timeout, made)
            except LaggardError as error:
                self._built[setup] = error
        if isinstance(result := self._built[setup], LaggardError):
            raise result
        return result

    def file(self, benchmark: Benchmark, path: str) -> Path:
        if benchmark.setup:
            return self.workdir(benchmark).root / path
        return self.side.provide([path])[path]

    def tree(self, benchmark: Benchmark, path: str) -> Path:
        """Where a folder is, with all that it holds."""
        return self.file(benchmark, path) if benchmark.setup else self.side.provide_tree(path)

    @contextlib.contextmanager
    def building(self, side: str) -> Iterator[None]:
        """What goes wrong within is one benchmark's failure, on that side."""
        with blaming(side):
            try:
                yield
            except GitError as error:
                raise BenchmarkError(str(error)) from None
            except MissingFileError as error:
                if self.side.gaps:  # then nothing shows that the file is new
                    raise BenchmarkError(f"{error} {self.side.gaps}") from None
                raise


def require_file(
    file: Path, name: str, remedy: str = IN_A_REPOSITORY, may_be_empty: bool = False
) -> None:
    if not file.is_file():
        raise MissingFileError(f"There is no file {name}. {remedy}")
    try:
        with file.open("rb") as content:
            start = content.read(len(LFS_POINTER))
    except OSError as error:
        raise BenchmarkError(f"Cannot read {name}: {error.strerror}.") from None
    if start == LFS_POINTER:
        raise BenchmarkError(
            f"{name} is a Git LFS pointer, not the file itself. "
            "Install git-lfs, and check that `git lfs pull` can fetch it."
        )
    if not (start or may_be_empty):
        raise BenchmarkError(f"{name} is empty. Write it again.")


def normal_path(written: str) -> str:
    return posixpath.normpath(os.path.expanduser(written))


def _run_setup(setup: str, timeout: float, workdir: Workdir) -> None:
    (log := workdir.root.with_suffix(".imports")).write_bytes(b"")
    command = [b"/bin/sh", b"-ec", environment.keeping_hook(setup).encode()]
    with guarded(command, cwd=workdir.root, env=environment.for_setup(workdir, log)) as process:
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise BenchmarkError(
                f"`setup` timed out after {timeout:g} s. Raise `setup_timeout`."
            ) from None
    if status:
        raise MissingFileError(f"`setup` failed with exit code {status}. The log has its output.")
    import_check.require_own_imports("`setup`", log, workdir)


def _interpreter(python: str | None, folders: list[Path]) -> str | None:
    if python is None:
        return None
    python = os.path.expanduser(python)
    places = [str(folder / python) for folder in folders] if "/" in python else [python]
    if not (found := next(filter(None, map(shutil.which, places)), None)):
        raise BenchmarkError(
            f"There is no interpreter {python}. Correct `python`, or make it with `setup`."
        )
    return os.path.abspath(found)  # not resolved: a venv's Python is a link
