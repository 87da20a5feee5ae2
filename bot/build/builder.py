"""From a side and a benchmark to a subject: files checked out, `setup` run, interpreter found."""

import contextlib
import os
import posixpath
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bot.build import import_check
from bot.build.checkouts import Side
from bot.build.target import Program, Subject, require_file, weight_files
from bot.config import Benchmark
from bot.errors import BenchmarkError, GitError, LaggardError, MissingModelError
from bot.process import environment
from bot.process.watchdog import guarded
from bot.workloads.stored.discovery import fixed_part


@dataclass
class Builder:
    side: Side
    checkout: Path
    """The user's own, where an interpreter that `setup` does not make may be."""
    sides: Path
    """The folder that holds every side's checkouts."""
    _built: dict[str, Path | LaggardError] = field(default_factory=dict)
    _subjects: dict[str, Subject] = field(default_factory=dict)
    _weights: dict[Path, tuple[str, ...]] = field(default_factory=dict)

    def download(self, benchmarks: Iterable[Benchmark]) -> list[str]:
        """Write the committed files that are needed, and say what failed. Runs no user's code."""
        benchmarks = list(benchmarks)
        plain = [b for b in benchmarks if not b.setup and b.kind == "model"]
        trees = {b.inputs for b in benchmarks if not b.setup}
        trees |= {b.model for b in plain if b.names_many_models}
        try:
            for setup in {b.setup for b in benchmarks if b.setup or not b.model}:
                self.side.whole(setup or "")
            for pattern in filter(None, trees):
                self.side.provide_tree(fixed_part(normal_path(pattern)))
            models = [normal_path(b.model) for b in plain if not b.names_many_models]
            for path, file in self.side.provide(models).items():
                if os.access(file, os.R_OK) and file.is_file() and file.stat().st_size:
                    self.side.provide(_beside(path, self._weight_files(file)))
        except GitError as error:
            return [str(error)]  # `subject` meets it again, and fails only the benchmarks concerned
        return []

    def subject(self, benchmark: Benchmark, runtime: str = "") -> Subject:
        """`benchmark` names one model, a function or a command."""
        key = repr((benchmark.recipe, benchmark.function, runtime))
        if key not in self._subjects:
            with self._explaining():
                self._subjects[key] = self._make(benchmark, runtime)
        return self._subjects[key]

    def reference(self, benchmark: Benchmark) -> Subject:
        changes = {"model": "", "function": benchmark.reference}
        return self.subject(benchmark.model_copy(update=changes))

    def tree(self, benchmark: Benchmark, path: str) -> Path:
        """Where a folder is, with all that it holds."""
        with self._explaining():
            return (
                self._build(benchmark) / path if benchmark.setup else self.side.provide_tree(path)
            )

    def locate(self, benchmark: Benchmark, path: str) -> Path:
        return self._build(benchmark) / path if benchmark.setup else self.side.provide([path])[path]

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            raise BenchmarkError(str(error)) from None
        except MissingModelError as error:
            if self.side.gaps:  # then nothing shows that the model is new
                raise BenchmarkError(f"{error} {self.side.gaps}") from None
            raise

    def _make(self, benchmark: Benchmark, runtime: str) -> Subject:
        root = self._build(benchmark) if benchmark.setup or not benchmark.model else None
        named = benchmark.interpreter(runtime)
        if root and not benchmark.model:
            path = (function := benchmark.function or "").rpartition(":")[0]
            if function:
                require_file(root / path, path)
            python = _interpreter(named, root, self.checkout)
            return Subject(root / path, (), python, program=self._program(root), function=function)
        model = self.locate(benchmark, path := normal_path(benchmark.model))
        require_file(model, path)
        weights = self._weight_files(model)
        if not root:
            places = self.side.provide(_beside(path, weights)).values()
            if any(place.exists() and not place.is_relative_to(model.parent) for place in places):
                model = self.side.whole("") / path  # some weights are links, and only there
        return _subject(model, path, weights, _interpreter(named, root, self.checkout))

    def _weight_files(self, model: Path) -> tuple[str, ...]:
        if model not in self._weights:  # it takes reading the whole file
            self._weights[model] = weight_files(model)
        return self._weights[model]

    def _program(self, root: Path) -> Program:
        return Program(root, self.checkout, self.sides)

    def _build(self, benchmark: Benchmark) -> Path:
        if (setup := benchmark.setup or "") not in self._built:
            try:
                root = self._built[setup] = self.side.whole(setup)
                if setup:
                    _run_setup(setup, benchmark.setup_timeout, self._program(root))
            except LaggardError as error:
                self._built[setup] = error
        if isinstance(result := self._built[setup], LaggardError):
            raise result
        return result


def _run_setup(setup: str, timeout: float, program: Program) -> None:
    (log := program.root.with_suffix(".imports")).write_bytes(b"")
    command = [b"/bin/sh", b"-ec", environment.keeping_hook(setup).encode()]
    with guarded(command, cwd=program.root, env=environment.for_setup(program, log)) as process:
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise BenchmarkError(
                f"`setup` timed out after {timeout:g} s. Raise `setup_timeout`."
            ) from None
    if status:
        raise MissingModelError(f"`setup` failed with exit code {status}. The log has its output.")
    import_check.require_own_imports("`setup`", log, program)


def subject_of_file(model: Path, python: str | None) -> Subject:
    require_file(model, str(model), "Correct the path.")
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


def normal_path(written: str) -> str:
    return posixpath.normpath(os.path.expanduser(written))


def _beside(model: str, names: Iterable[str]) -> list[str]:
    return [posixpath.normpath(posixpath.join(posixpath.dirname(model), name)) for name in names]
