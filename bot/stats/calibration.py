"""What a runner's noise lets it detect."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from bot.results.evidence import Pair
from bot.results.findings import Finding
from bot.results.metrics import Gate
from bot.results.spread import spread
from bot.stats import metric_values, sequential
from bot.stats.intervals import QUOTED_TAIL, critical_value

POWER = 0.99
LEAST_THRESHOLD = 0.01
SCREENING_PAIRS = 10


@dataclass(frozen=True)
class Noise:
    """How one metric varies between equal models. All three figures are fractions."""

    benchmark: str
    metric: str
    spread: float
    detectable: float
    threshold: float


@dataclass(frozen=True)
class Calibration:
    noise: list[Noise]
    thresholds: dict[str, dict[str, float]]
    """For each benchmark and metric, the highest that any of its cases needs. 0 for off."""
    failures: list[Finding]
    notes: list[str]


def assess(name: str, pairs: Sequence[Pair], gate: Gate) -> list[Noise]:
    """`pairs` compared a model with itself."""
    pair_time = statistics.fmean(pair.seconds for pair in pairs)
    affordable = int(sequential.case_budget(gate, pair_time) / pair_time) - sequential.FEWEST_PAIRS
    looks = sequential.RERUN_LOOKS
    count = max(affordable, looks.first)
    tail = sequential.FALSE_ALARM / max(len(gate.metrics), 1) * looks.share(count)
    noise = []
    # A threshold for a metric with a floor would take the floor away.
    for metric in (metric for metric in gate.thresholds if metric not in gate.floors):
        if changes := metric_values.log_changes(pairs, metric):
            scatter = spread(changes)
            detectable = math.expm1(scatter * _reach(count, tail))
            # A threshold is usable when unchanged code is cleared within a few pairs.
            screen_tail = QUOTED_TAIL * sequential.SCREENING.looks.share(SCREENING_PAIRS)
            quick = math.expm1(scatter * critical_value(SCREENING_PAIRS, screen_tail))
            threshold = max(quick / math.sqrt(SCREENING_PAIRS), detectable, LEAST_THRESHOLD)
            noise.append(Noise(name, metric, scatter, detectable, math.ceil(threshold * 200) / 200))
    return noise


def _reach(pairs: int, tail: float) -> float:
    """The change, in standard deviations of one pair, that is confirmed with chance POWER."""
    return (critical_value(pairs, tail) + critical_value(pairs, 1 - POWER)) / math.sqrt(pairs)
