"""What a soak shows: its mean, its latency at the end and its leak. See docs/method.md."""

import math
import statistics
from collections.abc import Sequence

from bot.results.evidence import Pair, Run, Soak
from bot.results.spread import spread
from bot.stats import metric_values

METRICS = ("latency", "mean", "peak_memory")
HORIZON = 1_000_000
"""The calls after which a leak's size is judged."""
LEAST_GROWTH = 16_384  # bytes in a quarter; allocators add the odd page
FEWEST_CALLS = 20
LAST_PART, END = 8, 12  # an eighth and a twelfth


def condense(pair: Pair, memory: Sequence[Sequence[int]], calls: int) -> Pair:
    """A few values in place of every call. `memory` is each side's, at even steps."""
    base, head = metric_values.undisturbed_alike(pair.base, pair.head)
    changes = [math.log(after / before) for before, after in zip(base, head, strict=True)]
    part = max(len(base) // LAST_PART, 1)
    late = statistics.median(base[-part:])
    latencies = late, late * math.exp(statistics.median(changes[-part:]))
    rates = leaks(memory, calls)
    peaks = (
        run.peak_memory + rate * HORIZON
        for run, rate in zip((pair.base, pair.head), rates, strict=True)
    )
    before, after = (
        Run([], [], reported=dict(zip(METRICS, values, strict=True)))
        for samples, latency, peak in zip((base, head), latencies, peaks, strict=True)
        for values in [(latency, statistics.fmean(samples), peak)]
    )
    soak = Soak(calls, statistics.median(changes[:part]), rates[1] - rates[0])
    return Pair(before, after, pair.seconds, soak)


def leaks(memory: Sequence[Sequence[int]], calls: int) -> tuple[float, float]:
    """Each side's bytes a call. They differ only if they did through the last half, to its end."""
    if calls < FEWEST_CALLS:
        return 0.0, 0.0
    (*base, base_end), (*head, head_end) = map(_late_growth, memory)
    more = [after - before for before, after in zip(base, head, strict=True)]
    shared = min(*base, *head)
    sides = (-max(more), base_end > head_end), (min(more), head_end > base_end)
    own = (least if least >= LEAST_GROWTH and goes_on else 0 for least, goes_on in sides)
    before, after = ((shared + each) * 4 / calls for each in own)
    return before, after


def suspicion(soak: Pair, short: Sequence[Pair], metric: str, threshold: float) -> int:
    """1 if the soak is worse than the short pairs led to expect, -1 if better, or else 0."""
    assert soak.soak
    change, bar = metric_values.log_change(soak, metric) or 0.0, math.log1p(threshold)
    if abs(change) <= bar:
        return 0
    sign = 1 if change > 0 else -1
    if metric == "peak_memory":
        return sign
    # One pair has an offset of its own, which its start shows and the short pairs bound.
    usual = metric_values.log_changes(short, "latency") or [0.0, 0.0]
    since_start = sign * (change - soak.soak.first_change)
    past_usual = sign * (change - statistics.fmean(usual)) - 2 * spread(usual)
    return sign if max(since_start, past_usual) > bar else 0


def _late_growth(sizes: Sequence[int]) -> list[int]:
    """In the last two quarters and at the very end. A buffer that fills and empties has none."""
    steps = len(sizes) - 1
    half, most, end = (max(sizes[: steps * quarter // 4 + 1]) for quarter in (2, 3, 4))
    return [most - half, end - most, end - max(sizes[: -max(steps // END, 1)])]
