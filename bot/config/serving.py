"""The settings that say how a benchmark is served. Each side of a comparison keeps its own."""

import json
from dataclasses import replace
from typing import Any

from bot.config.cases import Case
from bot.config.schema import Benchmark
from bot.config.session_options import LEVEL, LEVELS, OWN_KEYS, THREADS, Options
from bot.errors import BenchmarkError
from bot.words import name, printable

KEYS = ("optimization", "provider_options", "io_binding", "session_options", "libraries")
LONGEST_VALUE = 100


def thread_counts(benchmark: Benchmark) -> list[int]:
    """0 leaves a function or a command all the CPUs."""
    is_set = benchmark.kind == "model" or "threads" in benchmark.model_fields_set
    return benchmark.threads if is_set else [0]


def as_served_by(case: Case, own: Benchmark, other: Benchmark | None = None) -> Case:
    """With the settings of `own`, or only with those in which that differs from `other`."""
    keys = [key for key in KEYS if not other or getattr(own, key) != getattr(other, key)]
    counts, others = thread_counts(own), thread_counts(other) if other else []
    # In a sweep the count is what names the case, so it holds for both sides.
    is_single = max(map(len, (counts, others, case.benchmark.threads))) == 1
    threads = counts[0] if is_single and counts != others else case.threads
    return replace(case.with_settings(**{key: getattr(own, key) for key in keys}), threads=threads)


def served_like(case: Case, other: Case) -> Case:
    """With all that `other` was found to have, once its side was built."""
    case = as_served_by(case, other.benchmark)
    return replace(case, threads=other.threads, libraries=other.libraries)


def with_options(case: Case, options: Options) -> Case:
    """An attribute that the config has a key for sets that key."""
    if THREADS in options and case.benchmark.threads not in ([1], [options[THREADS]]):
        raise _contradiction(THREADS)
    level = LEVELS.get(str(options.get(LEVEL)), case.benchmark.optimization)
    if case.benchmark.optimization not in ("all", level):
        raise _contradiction(LEVEL)
    rest = {key: value for key, value in options.items() if key not in OWN_KEYS}
    case = case.with_settings(session_options=rest, optimization=level)
    return replace(case, threads=int(options.get(THREADS, case.threads)))


def _contradiction(key: str) -> BenchmarkError:
    return BenchmarkError(f"{key} in `session_options` contradicts `{OWN_KEYS[key]}`. Remove one.")


def edits(base: Case, head: Case) -> list[str]:
    """A clause for each setting that differs in effect."""
    before, after = _in_effect(base), _in_effect(head)
    return [
        f"{name(key)} changed from {_written(before.get(key))} to {_written(after.get(key))}"
        for key in before | after
        if before.get(key) != after.get(key)
    ] + [
        f"the library {name(path)} changed"
        for path, digest in head.libraries.digests.items()
        if base.libraries.digests.get(path, digest) != digest
    ]


def _in_effect(case: Case) -> dict[str, Any]:
    settings = case.benchmark
    options = settings.provider_options.get(case.provider, {})
    given = settings.session_options
    session = given if isinstance(given, dict) else {"file": given}
    return {
        "threads": case.threads or None,
        "optimization": settings.optimization,
        "io_binding": case.on_nvidia if settings.io_binding is None else settings.io_binding,
        **{f"provider_options.{key}": value for key, value in options.items()},
        **{f"session_options.{key}": value for key, value in session.items()},
        "libraries": settings.libraries or None,
    }


def _written(value: object) -> str:
    text = "unset" if value is None else json.dumps(value, default=str)
    return printable(text[:LONGEST_VALUE]).replace("`", "'")
