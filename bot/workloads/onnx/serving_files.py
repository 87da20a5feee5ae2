"""Reads a side's own file of session options, and finds its libraries of custom operators."""

import hashlib
import posixpath
from collections.abc import Iterable
from dataclasses import replace

from bot.build.builder import Builder, normal_path, require_file
from bot.build.checkouts import Side
from bot.config import Benchmark, Case, serving, session_options
from bot.errors import BenchmarkError, ServingError


def paths(benchmark: Benchmark) -> list[str]:
    options = [benchmark.session_options] if isinstance(benchmark.session_options, str) else []
    return list(map(normal_path, options + _libraries(benchmark)))


def download(builder: Builder, benchmarks: Iterable[Benchmark]) -> None:
    for benchmark in (each for each in benchmarks if not each.setup):
        for library in _libraries(benchmark):
            builder.side.provide_tree(posixpath.dirname(normal_path(library)))
        builder.side.provide(paths(benchmark))
        if _own_modules(builder.side, benchmark):
            builder.side.whole("")


def are_needed(side: Side, benchmark: Benchmark) -> bool:
    return bool(paths(benchmark) or _own_modules(side, benchmark))


def are_same(base: Case, head: Case) -> bool:
    """A module of the repository may load any file, so it never counts as the same."""
    return base.libraries.digests == head.libraries.digests and not head.libraries.folders


def resolved(builder: Builder, case: Case) -> Case:
    """With what that side's files say."""
    try:
        case = serving.with_options(case, _options(builder, case.benchmark))
        places, digests = _find(builder, case.benchmark)
    except BenchmarkError as error:
        raise ServingError(str(error)) from None
    modules = _own_modules(builder.side, case.benchmark)
    folders = tuple(str(builder.workdir(case.benchmark).root / each) for each in modules)
    return replace(case, libraries=session_options.Libraries(places, folders, digests))


def _own_modules(side: Side, benchmark: Benchmark) -> list[str]:
    """The folders of those that are in the repository, unless `setup` may install them."""
    if benchmark.setup and (benchmark.python or benchmark.runtimes):
        return []
    modules = (name for name in benchmark.libraries if not session_options.is_file(name))
    return [
        folder
        for name in modules
        for folder in ("", "src/")
        for end in (".py", "/__init__.py")
        if side.read(folder + name.replace(".", "/") + end) is not None
    ]


def _libraries(benchmark: Benchmark) -> list[str]:
    return list(filter(session_options.is_file, benchmark.libraries))


def _options(builder: Builder, benchmark: Benchmark) -> session_options.Options:
    if not isinstance(name := benchmark.session_options, str):
        return name
    remedy = "Commit it, make it with `setup`, or correct `session_options`."
    file = builder.file(benchmark, normal_path(name))
    require_file(file, name, remedy, may_be_empty=True)
    try:
        return session_options.parse(file.read_bytes(), name)
    except ValueError as error:
        mistakes = "; ".join(str(error).splitlines())
        raise BenchmarkError(
            f"Correct {name}, the file of `session_options`: {mistakes}."
        ) from None


def _find(builder: Builder, benchmark: Benchmark) -> tuple[tuple[str, ...], dict[str, str]]:
    """A library may link to those beside it, so they count as its own."""
    places, digests = {name: name for name in benchmark.libraries}, {}
    for name in _libraries(benchmark):
        folder, own = posixpath.split(normal_path(name))
        file = builder.tree(benchmark, folder) / own
        require_file(file, name, "Commit it, make it with `setup`, or correct `libraries`.")
        places[name] = str(file.absolute())
        for each in () if folder.startswith("/") else sorted(file.parent.iterdir()):
            is_library = each == file or session_options.SHARED_LIBRARY.fullmatch(each.name)
            if is_library and each.is_file():
                with each.open("rb") as content:
                    digest = hashlib.file_digest(content, "sha256").hexdigest()
                digests[posixpath.join(folder, each.name)] = digest
    return tuple(places.values()), digests
