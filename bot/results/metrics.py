"""What is measured, and what may fail a case."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

SWAY = 0.1
"""The share of itself by which a large change varies with the runner's state, from run to run."""
DEFAULT_BUDGET = 60.0
LONG_CALL = 0.1
"""Seconds. A machine's speed changes within a longer call, so the sides alternate within it."""
LONGEST_TITLE = 60

PHASES = ("first_token", "per_token")
"""The metrics that time a part of each sample."""

QUALITY = "quality"

Format = Literal[1, 2]
NEWEST_FORMAT: Format = 2
IN_FORMAT_1 = {
    *("latency", "mean", "stddev", "min", "max", "p95", "p99", "load_time", "first_run"),
    *("samples_per_second", "tokens_per_second", "peak_memory", "gpu_memory", "model_size"),
    *("throughput", "bandwidth", "memory", "allocations", "cost", "score"),
}
"""Never add to these: the first release knows no others, and takes one for damage."""


def format_for(metrics: Iterable[str]) -> Format:
    """The oldest format of a record or a report that may name them."""
    return 1 if IN_FORMAT_1.issuperset(metrics) else 2


@dataclass(frozen=True)
class Metric:
    unit: str
    title: str
    higher_is_better: bool = False
    min_calls: int = 1
    """Calls that one process must time before this metric is reported."""

    def breaks(self, value: float, limit: float) -> bool:
        return value < limit if self.higher_is_better else value > limit


class Metrics(dict[str, Metric]):
    def __missing__(self, name: str) -> Metric:
        """A later release's can be shown. Its direction is unknown, so judge only those `in` here.

        The name may come from a stranger, so its title keeps only letters and digits.
        """
        return Metric("", re.sub(r"[\W_]+", " ", name[:LONGEST_TITLE]).strip() or "unnamed")


OF_HARNESSES = {
    "throughput": Metric("1/s", "throughput", higher_is_better=True),
    "bandwidth": Metric("B/s", "bandwidth", higher_is_better=True),
    "memory": Metric("B", "memory"),
    "allocations": Metric("", "allocations"),
    "cost": Metric("", "cost"),
    "score": Metric("", "score", higher_is_better=True),
}
METRICS = Metrics(
    latency=Metric("s", "median latency"),
    mean=Metric("s", "mean latency"),
    stddev=Metric("s", "standard deviation", min_calls=2),
    min=Metric("s", "fastest call"),
    max=Metric("s", "slowest call"),
    p95=Metric("s", "p95 latency", min_calls=20),
    p99=Metric("s", "p99 latency", min_calls=100),
    first_token=Metric("s", "time to first token"),
    per_token=Metric("s", "time per token"),
    samples_per_second=Metric("1/s", "samples a second", higher_is_better=True),
    tokens_per_second=Metric("1/s", "tokens a second", higher_is_better=True),
    load_time=Metric("s", "load time"),
    first_run=Metric("s", "first run"),
    peak_memory=Metric("B", "peak memory"),
    gpu_memory=Metric("B", "GPU memory"),
    model_size=Metric("B", "model size"),
    quality=Metric("", "quality", higher_is_better=True),
    **OF_HARNESSES,
)
SAMPLED = METRICS.keys() - {QUALITY}
"""Those that can be computed again from a report's samples, unlike a later release's."""


@dataclass(frozen=True)
class Gate:
    """What may fail a case: thresholds as fractions, and limits in each metric's unit."""

    threshold: float
    thresholds: dict[str, float]
    limits: dict[str, float] = field(default_factory=dict)
    budget: float | None = None
    floors: dict[str, float] = field(default_factory=dict)
    """By metric, the least growth in its own unit that can be a slowdown."""

    @property
    def metrics(self) -> list[str]:
        return [name for name in METRICS if name in self.thresholds or name in self.limits]
