"""Finds a benchmark's models, and the files that hold their weights."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path

from bot.build.builder import Builder, normal_path, require_file
from bot.config import Benchmark, Case
from bot.errors import MissingFileError
from bot.formats import onnx_model
from bot.workloads.onnx import pipeline
from bot.workloads.stored import discovery

SUFFIXES = (".onnx", ".ort")


def download(builder: Builder, cases: Sequence[Case]) -> None:
    """Only the models' own files, unless there is a `setup`."""
    benchmarks = [case.benchmark for case in cases]
    for setup in filter(None, {benchmark.setup for benchmark in benchmarks}):
        builder.side.whole(setup)
    plain = {normal_path(b.model): b.names_many_models for b in benchmarks if not b.setup}
    for case in (case for case in cases if pipeline.is_wanted(case) and not case.benchmark.setup):
        beside = pipeline.candidates(normal_path(case.benchmark.model))
        plain = dict.fromkeys(beside.values(), False) | plain
    for pattern in filter(plain.get, plain):
        builder.side.provide_tree(discovery.fixed_part(pattern))
    for path, file in builder.side.provide([path for path in plain if not plain[path]]).items():
        if os.access(file, os.R_OK) and file.is_file() and file.stat().st_size:
            builder.side.provide(_beside(path, _weights(file)))


def models(builder: Builder, case: Case) -> dict[str, str]:
    """Their paths, by the names that they give to parts."""
    benchmark = case.benchmark
    pattern = normal_path(benchmark.model)
    if not benchmark.names_many_models:
        return {"": pattern}
    start = builder.tree(benchmark, fixed := discovery.fixed_part(pattern))
    if start.is_file() and fixed == pattern:
        return {"": pattern}
    if fixed == pattern and (decoder := pipeline.in_folder(case, start)):
        return {"": posixpath.join(pattern, decoder)}
    if not (names := discovery.find(pattern, start, lambda path: path.suffix.lower() in SUFFIXES)):
        raise MissingFileError(
            f"There is no .onnx or .ort file in {benchmark.model}. Commit one, make it with "
            "`setup`, or correct the path, which starts at the repository's root."
        )
    paths = {discovery.USUAL_NAME.sub("", n): normal_path(posixpath.join(fixed, n)) for n in names}
    # Its decoder stands for a pipeline, unless the pattern leaves that out.
    found = {path: stages(builder, case, path) for path in paths.values()}
    led = (own.values() for path, own in found.items() if own.get("decoder") == path)
    others = {path for own in led for path in own if found.get(path, {}).get("decoder") != path}
    return {name: path for name, path in paths.items() if path not in others}


def stages(builder: Builder, case: Case, path: str) -> dict[str, str]:
    """Only `generate` brings in the files beside a model."""
    if not pipeline.is_wanted(case):
        return {}
    return pipeline.stages(path, lambda each: builder.file(case.benchmark, each).is_file())


def with_weights(builder: Builder, benchmark: Benchmark, path: str) -> list[Path]:
    require_file(model := builder.file(benchmark, path), path, builder.remedy)
    shown = _beside(path, weights := _weights(model))
    places = [] if benchmark.setup else builder.side.provide(shown).values()
    if any(place.exists() and not place.is_relative_to(model.parent) for place in places):
        model = builder.side.whole("") / path  # some weights are links, and only there
    for name, full in zip(weights, shown, strict=True):
        require_file(model.parent / name, full)
    return [model, *(model.parent / name for name in weights)]


def _weights(model: Path) -> tuple[str, ...]:
    return outline.weights if (outline := onnx_model.outline(model)) else ()


def _beside(model: str, names: Iterable[str]) -> list[str]:
    return [posixpath.normpath(posixpath.join(posixpath.dirname(model), name)) for name in names]
