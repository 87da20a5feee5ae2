"""A benchmark's sweeps, expanded to the cases that get a verdict each."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.config.schema import CUDA, SUFFIX, TENSORRT, Benchmark, Config, suggest
from bot.errors import UsageError
from bot.model.metrics import Gate

MAX_CASES = 10_000
GATED_BY_DEFAULT = ("latency", "mean", "peak_memory")


@dataclass(frozen=True)
class Case:
    name: str
    benchmark: Benchmark
    provider: str
    threads: int
    dims: dict[str, int]
    own: Benchmark
    """Without the defaults, which may name axes and inputs that only other models have."""

    @property
    def names(self) -> list[str]:
        """Its name, then those that it had."""
        sweep = self.name.removeprefix(self.own.name)
        return [self.name, *(former + sweep for former in self.own.former_names)]

    @property
    def on_nvidia(self) -> bool:
        return self.provider in (CUDA, TENSORRT)

    @property
    def gate(self) -> Gate:
        settings = self.benchmark
        chosen = dict.fromkeys(GATED_BY_DEFAULT, settings.threshold) | settings.thresholds
        absent = () if self.on_nvidia else ("gpu_memory",)
        return Gate(
            settings.threshold,
            {name: value for name, value in chosen.items() if value and name not in absent},
            {name: value for name, value in settings.limits.items() if name not in absent},
            settings.budget,
        )


def expand(config: Config, only: Sequence[str] = ()) -> list[Case]:
    """`only` names benchmarks or single cases."""
    settled = config.settled()
    count = sum(math.prod(map(len, _axes(benchmark))) for benchmark in settled.values())
    if count > MAX_CASES:
        raise UsageError(
            f"The sweeps make {count:,} cases, past the limit of {MAX_CASES:,}. Shorten the lists."
        )
    cases = [case for own in config.benchmark for case in _sweep(settled[own.name], own)]
    names = {case.name for case in cases}
    if len(names) < len(cases):
        raise UsageError("A benchmark has the name of a case in another's sweep. Rename it.")
    for name in only:
        if name not in names and name not in settled:
            raise UsageError(f"No benchmark is named {name!r}; {suggest(name, settled)}")
    return [case for case in cases if not only or case.name in only or case.own.name in only]


def _axes(benchmark: Benchmark) -> list[Sequence[str | int]]:
    return [benchmark.providers, benchmark.threads, *benchmark.dims.values()]


def _sweep(benchmark: Benchmark, own: Benchmark) -> Iterator[Case]:
    for provider, threads in itertools.product(benchmark.providers, benchmark.threads):
        for sizes in itertools.product(*benchmark.dims.values()):
            dims = dict(zip(benchmark.dims, sizes, strict=True))
            labels = [provider.removesuffix(SUFFIX).lower(), f"threads={threads}"]
            labels += [f"{axis}={size}" for axis, size in dims.items()]
            swept = ",".join(itertools.compress(labels, (len(a) > 1 for a in _axes(benchmark))))
            name = f"{benchmark.name}[{swept}]" if swept else benchmark.name
            yield Case(name, benchmark, provider, threads, dims, own)
