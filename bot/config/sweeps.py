"""A benchmark's sweeps, expanded to the cases that get a verdict each."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from bot.config.cases import Case
from bot.config.name_lookup import starts
from bot.config.schema import Benchmark, Config
from bot.config.serving import thread_counts
from bot.config.values import SUFFIX, suggest
from bot.errors import UsageError

MAX_CASES = 10_000


def expand(config: Config, only: Sequence[str] = ()) -> list[Case]:
    """`only` names benchmarks, single cases or their parts."""
    settled = config.settled()
    count = sum(math.prod(map(len, _axes(benchmark))) for benchmark in settled.values())
    if count > MAX_CASES:
        raise UsageError(
            f"The sweeps make {count:,} cases, past the limit of {MAX_CASES:,}. Shorten the lists."
        )
    cases = [case for own in config.benchmark for case in _sweep(settled[own.name], own)]
    _require_distinct(cases)
    return narrow(cases, only)


def narrow(cases: list[Case], only: Sequence[str]) -> list[Case]:
    benchmarks = dict.fromkeys(case.own.name for case in cases)
    for name in only:
        if name not in benchmarks and not any(case.covers(name) for case in cases):
            raise UsageError(f"No benchmark is named {name!r}; {suggest(name, benchmarks)}")
    return [
        case if not only or case.own.name in only else case.only(*filter(case.covers, only))
        for case in cases
        if not only or case.own.name in only or any(map(case.covers, only))
    ]


def of_models(cases: list[Case]) -> list[Case]:
    return [case for case in cases if case.benchmark.kind == "model"]


def provider_label(provider: str) -> str:
    return provider.removesuffix(SUFFIX).lower()


def _require_distinct(cases: list[Case]) -> None:
    named = {case.name: case for case in cases}
    wholes = ((name, named.get(start)) for name in named for start in starts(name)[:-1])
    if len(named) < len(cases) or any(whole and whole.covers(name) for name, whole in wholes):
        raise UsageError("A benchmark has the name of a case in another's sweep. Rename it.")


def _axes(benchmark: Benchmark) -> list[Sequence[Any]]:
    is_model = benchmark.kind == "model"
    return [
        list(benchmark.runtimes) or [""],
        benchmark.providers if is_model else [""],
        thread_counts(benchmark),
        benchmark.concurrency or [0],
        benchmark.prompts or [None],
        benchmark.rows or [None],
        *benchmark.sizes.values(),
    ]


def _sweep(benchmark: Benchmark, own: Benchmark) -> Iterator[Case]:
    axes = _axes(benchmark)
    is_named = [bool(benchmark.runtimes), *(len(axis) > 1 for axis in axes[1:])]
    for runtime, provider, threads, callers, prompt, rows, *sizes in itertools.product(*axes):
        dims = dict(zip(benchmark.dims, sizes, strict=True))
        labels = [runtime, provider_label(provider), f"threads={threads}"]
        labels += [f"concurrency={callers}", f"prompt_tokens={prompt}"]
        labels += [f"{axis}={size}" for axis, size in [("rows", rows), *dims.items()]]
        swept = ",".join(itertools.compress(labels, is_named))
        name = f"{benchmark.name}[{swept}]" if swept else benchmark.name
        yield Case(name, benchmark, provider, threads, dims, own, rows, runtime, callers, prompt)
