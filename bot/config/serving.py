"""The settings that say how a benchmark is served. Each side of a comparison keeps its own."""

import json
from dataclasses import replace
from typing import Any

from bot.config.cases import Case
from bot.config.schema import Benchmark
from bot.words import name, printable

KEYS = ("optimization", "provider_options", "io_binding")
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


def edits(base: Case, head: Case) -> list[str]:
    """A clause for each setting that differs in effect."""
    before, after = _in_effect(base), _in_effect(head)
    return [
        f"{name(key)} changed from {_written(before.get(key))} to {_written(after.get(key))}"
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def _in_effect(case: Case) -> dict[str, Any]:
    settings = case.benchmark
    options = settings.provider_options.get(case.provider, {})
    return {
        "threads": case.threads or None,
        "optimization": settings.optimization,
        "io_binding": case.on_nvidia if settings.io_binding is None else settings.io_binding,
        **{f"provider_options.{key}": value for key, value in options.items()},
    }


def _written(value: object) -> str:
    text = "unset" if value is None else json.dumps(value, default=str)
    return printable(text[:LONGEST_VALUE]).replace("`", "'")
