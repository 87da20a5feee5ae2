"""From a side and a benchmark to a subject: files checked out, `setup` run, interpreter found."""

import os
import posixpath
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bot import git
from bot.config import Benchmark
from bot.errors import BenchmarkError, GitError, LaggardError, MissingModelError
from bot.measure import shared_code
from bot.measure.checkouts import Side
from bot.measure.guard import guarded
from bot.measure.launchers import WORKER_FOLDER
from bot.measure.model_files import Subject, require_file, weight_files

IMPORT_HOOK = WORKER_FOLDER / "import_log/sitecustomize.py"


@dataclass
class Builder:
    side: Side
    checkout: Path
    """The user's own, where an interpreter that `setup` does not make may be."""
    sides: Path
    """The folder that holds every side's checkouts."""
    _built: dict[str, Path | LaggardError] = field(default_factory=dict)
    _subjects: dict[str, Subject] = field(default_factory=dict)

    def download(self, benchmarks: Iterable[Benchmark]) -> list[str]:
        """Write the committed files that are needed, and say what failed. Runs no user's code."""
        benchmarks = list(benchmarks)
        try:
            for setup in {benchmark.setup for benchmark in benchmarks if benchmark.setup}:
                self.side.whole(setup)
            models = self.side.provide([model_path(b) for b in benchmarks if not b.setup])
            for path, file in models.items():
                if os.access(file, os.R_OK) and file.is_file() and file.stat().st_size:
                    self.side.provide(_beside(path, weight_files(file)))
        except GitError as error:
            return [str(error)]  # `subject` meets it again, and fails only the benchmarks concerned
        return []

    def subject(self, benchmark: Benchmark) -> Subject:
        key = repr(benchmark.recipe)
        if key not in self._subjects:
            try:
                self._subjects[key] = self._make(benchmark)
            except GitError as error:
                raise BenchmarkError(str(error)) from None
            except MissingModelError as error:
                if self.side.gaps:  # then nothing shows that the model is new
                    raise BenchmarkError(f"{error} {self.side.gaps}") from None
                raise
        return self._subjects[key]

    def _make(self, benchmark: Benchmark) -> Subject:
        path = model_path(benchmark)
        root = self._build(benchmark.setup, benchmark.setup_timeout) if benchmark.setup else None
        model = root / path if root else self.side.provide([path])[path]
        require_file(model, path)
        weights = weight_files(model)
        if not root:
            places = self.side.provide(_beside(path, weights)).values()
            if any(place.exists() and not place.is_relative_to(model.parent) for place in places):
                model = self.side.whole("") / path  # some weights are links, and only there
        return _subject(model, path, weights, _interpreter(benchmark.python, root, self.checkout))

    def _build(self, setup: str, timeout: float) -> Path:
        if setup not in self._built:
            try:
                self._built[setup] = self._run_setup(setup, timeout)
            except LaggardError as error:
                self._built[setup] = error
        if isinstance(result := self._built[setup], LaggardError):
            raise result
        return result

    def _run_setup(self, setup: str, timeout: float) -> Path:
        root = self.side.whole(setup)
        log = root.with_suffix(".imports")
        search_path = [str(IMPORT_HOOK.parent), os.environ.get("PYTHONPATH")]
        environment = git.environment() | {
            "LAGGARD_IMPORT_LOG": str(log),
            "ORT_DISABLE_TELEMETRY": "1",
            "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
        }
        log.write_bytes(b"")
        with guarded(["/bin/sh", "-ec", setup], cwd=root, env=environment) as process:
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired:
                raise BenchmarkError(
                    f"`setup` timed out after {timeout:g} s. Raise `setup_timeout`."
                ) from None
        if status:
            raise MissingModelError(
                f"`setup` failed with exit code {status}. The log has its output."
            )
        # The hook is Laggard's, even where the project under test is Laggard too.
        imported = set(os.fsdecode(log.read_bytes()).splitlines()) - {str(IMPORT_HOOK)}
        shared_code.require_own_imports(imported, root, self.checkout, self.sides)
        return root


def subject_of_file(model: Path, python: str | None) -> Subject:
    require_file(model, str(model))
    interpreter = _interpreter(python, Path.cwd())
    return _subject(model.absolute(), str(model), weight_files(model), interpreter)


def _subject(model: Path, path: str, weights: tuple[str, ...], python: str | None) -> Subject:
    for name, shown in zip(weights, _beside(path, weights), strict=True):
        require_file(model.parent / name, shown)
    return Subject(model, weights, python, model.stat().st_mtime_ns)


def _interpreter(python: str | None, *folders: Path | None) -> str | None:
    if python is None:
        return None
    python = os.path.expanduser(python)
    places = [str(folder / python) for folder in folders if folder] if "/" in python else [python]
    if not (found := next(filter(None, map(shutil.which, places)), None)):
        raise BenchmarkError(
            f"There is no interpreter {python}. Correct `python`, or make it with `setup`."
        )
    return os.path.abspath(found)  # not resolved: a venv's Python is a link


def model_path(benchmark: Benchmark) -> str:
    return posixpath.normpath(os.path.expanduser(benchmark.model))


def _beside(model: str, names: Iterable[str]) -> list[str]:
    return [posixpath.normpath(posixpath.join(posixpath.dirname(model), name)) for name in names]
