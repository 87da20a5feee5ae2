"""From raw samples to the value of each metric."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.results.evidence import Pair, Run
from bot.results.metrics import METRICS
from bot.results.spread import spread

LEAST_SHARE = 0.2
"""Of a call that waited, at least this much was work."""
RATIO_TO_ZERO = 100
"""What a change counts as where a harness reports 0 on one side, as of allocations."""


def undisturbed(run: Run, by_clean_calls: bool = True) -> list[float]:
    """The samples less their waits. Dropping those calls would drop the slow ones most of all."""
    if not any(run.waits):
        return run.samples
    calls = list(zip(run.samples, run.waits, strict=True))
    clean = [sample for sample, wait in calls if not wait]
    net = (max(sample - wait, sample * LEAST_SHARE) for sample, wait in calls)
    usual = statistics.median(clean) if clean and by_clean_calls else statistics.median(net)
    samples, left_over = [], 0.0
    # Backwards, as the kernel books a wait when it ends, which can be a call later.
    for sample, wait in reversed(calls):
        # One thread's wait need not have held up the others for as long.
        excess = max(sample - usual, 0.0)
        samples.append(sample - min(wait + left_over, excess))
        left_over = max(wait - excess, 0.0)
    return samples[::-1]


def undisturbed_alike(base: Run, head: Run) -> tuple[list[float], list[float]]:
    """By one rule for both sides, or the difference between two rules would count as a change."""
    if base.sliced or head.sliced:
        # Slices give both sides the same share of waits, more exactly than a count could.
        return base.samples, head.samples
    have_clean_calls = not any(run.waits and all(run.waits) for run in (base, head))
    return undisturbed(base, have_clean_calls), undisturbed(head, have_clean_calls)


def value(runs: Sequence[Run], metric: str) -> float | None:
    """None where the metric does not apply, or there are too few samples for it."""
    if any(run.reported for run in runs):
        stated = [run.reported[metric] for run in runs if metric in run.reported]
        return statistics.median(stated) if len(stated) == len(runs) else None
    if all(metric in run.phases for run in runs):
        return value([_phase(run, metric) for run in runs], "latency")
    if any(len(run.samples) < METRICS[metric].min_calls for run in runs):
        return None
    if metric in _POOLED:
        return _POOLED[metric]([sample for run in runs for sample in undisturbed(run)]) or None
    if metric not in _OF_PROCESS:
        return None
    values = [_OF_PROCESS[metric](run) or 0 for run in runs]
    return float(statistics.median(values)) if all(values) else None


def summarize(runs: Sequence[Run]) -> dict[str, float]:
    values = {name: value(runs, name) for name in METRICS if runs}
    return {name: found for name, found in values.items() if found is not None}


def log_change(pair: Pair, metric: str) -> float | None:
    """One pair's estimate of log(head / base), with the sign turned so that positive is worse."""
    if metric in pair.base.phases and metric in pair.head.phases:
        pair = replace(pair, base=_phase(pair.base, metric), head=_phase(pair.head, metric))
        metric = "latency"
    if metric not in _NOT_OF_CALLS and (any(pair.base.waits) or any(pair.head.waits)):
        before, after = undisturbed_alike(pair.base, pair.head)
        pair = Pair(
            replace(pair.base, samples=before, waits=[]),
            replace(pair.head, samples=after, waits=[]),
            pair.seconds,
        )
    if metric == "latency" and pair.base.samples:
        # Call against call, because neighbours in time met the same noise.
        calls = zip(pair.base.samples, pair.head.samples, strict=True)
        return statistics.median(math.log(head / base) for base, head in calls)
    base, head = value([pair.base], metric), value([pair.head], metric)
    if base is None or head is None:
        return None
    least = max(base, head) / RATIO_TO_ZERO or 1.0
    base, head = base or least, head or least
    return math.log(base / head if METRICS[metric].higher_is_better else head / base)


def log_changes(pairs: Sequence[Pair], metric: str) -> list[float] | None:
    """None unless every pair has the metric."""
    changes = [change for pair in pairs if (change := log_change(pair, metric)) is not None]
    return changes if len(changes) == len(pairs) else None


def _phase(run: Run, metric: str) -> Run:
    """As a run whose samples are its calls."""
    phase = run.phases[metric]
    waits = [wait / phase.calls for wait in phase.waits] if run.waits else []
    return Run([sample / phase.calls for sample in phase.samples], waits, sliced=run.sliced)


def _percentile(percent: int) -> Callable[[list[float]], float]:
    return lambda samples: statistics.quantiles(samples, n=100, method="inclusive")[percent - 1]


def _batch(run: Run) -> float:
    """0 for a function or a command, unless it has rows."""
    stacked = (shape[0] for shape in run.shapes.values() if len(shape) > 1)
    return run.rows or run.mean_batch or next(stacked, 1 if run.providers else 0)


def _rate(run: Run) -> float:
    """Calls a second. By Little's law, as no caller rests between its calls."""
    return max(run.callers, 1) / statistics.fmean(undisturbed(run))


_NOT_OF_CALLS = {"load_time", "first_run", "peak_memory", "gpu_memory", "model_size"}
# Tails need every sample. The rest are medians over processes, as each has an offset of its own.
_POOLED: dict[str, Callable[[list[float]], float]] = {
    "stddev": spread,
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "p95": _percentile(95),
    "p99": _percentile(99),
}
_OF_PROCESS: dict[str, Callable[[Run], float | None]] = {
    "latency": lambda run: statistics.median(undisturbed(run)),
    "throughput": lambda run: run.callers and _rate(run),
    "samples_per_second": lambda run: _batch(run) * _rate(run),
    "tokens_per_second": lambda run: run.tokens * _rate(run),
    "load_time": lambda run: run.load_time,
    "first_run": lambda run: run.first_run,
    "peak_memory": lambda run: run.peak_memory,
    "gpu_memory": lambda run: run.gpu_memory,
    "model_size": lambda run: run.model_size,
}
