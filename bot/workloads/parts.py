"""The cases that one config entry stands for on one side."""

import posixpath
from dataclasses import replace
from pathlib import Path

from bot.build.builder import Builder, normal_path
from bot.config import Benchmark, Case
from bot.config.sweeps import MAX_CASES
from bot.errors import BenchmarkError, MissingModelError
from bot.workloads.stored import discovery


def parts(builder: Builder, case: Case, benchmark: Benchmark) -> list[Case]:
    """Each has one model, and at most one stored case. `benchmark` has that side's recipe."""
    found, named = [], _inputs(builder, benchmark) if benchmark.inputs else None
    for label, path in models(builder, benchmark).items():
        stored: dict[str, Path] | None = named
        if benchmark.names_many_models and not named:
            stored = discovery.data_sets_beside(builder.locate(benchmark, path))
        own = case.benchmark
        if path != benchmark.model:
            own = own.model_copy(update={"model": path})
        for name, source in stored.items() if stored else [("", None)]:
            part = posixpath.join(label, name).rstrip("/")
            found.append(replace(case.with_part(part), benchmark=own, stored=source, label=label))
    require_few(len(found))
    # A harness runs whole, and shows its parts only then.
    return [part for part in found if benchmark.format or case.wants(part.part)]


def require_few(count: int) -> None:
    if count > MAX_CASES:
        raise BenchmarkError(f"It has {count:,} parts, past the limit of {MAX_CASES:,}. Split it.")


def models(builder: Builder, benchmark: Benchmark) -> dict[str, str]:
    """Their paths, by the names that they give to parts."""
    if not benchmark.names_many_models:
        return {"": benchmark.model}
    pattern = normal_path(benchmark.model)
    start = builder.tree(benchmark, discovery.fixed_part(pattern))
    if start.is_file() and "*" not in pattern and "?" not in pattern:
        return {"": benchmark.model}
    if not (found := discovery.models(pattern, start)):
        raise MissingModelError(
            f"There is no .onnx or .ort file in {benchmark.model}. Commit one, make it with "
            "`setup`, or correct the path, which starts at the repository's root."
        )
    return found


def _inputs(builder: Builder, benchmark: Benchmark) -> dict[str, Path]:
    """Both sides are fed the same, so data that git ignores will do."""
    pattern = normal_path(benchmark.inputs or "")
    fixed = discovery.fixed_part(pattern)
    found = discovery.inputs(pattern, builder.tree(benchmark, fixed))
    if not (found := found or discovery.inputs(pattern, builder.checkout / fixed)):
        raise MissingModelError(
            f"There is no .npz, .npy or test_data_set folder in {benchmark.inputs}. Commit one, "
            "make it with `setup`, or correct `inputs`, which starts at the repository's root."
        )
    return found
