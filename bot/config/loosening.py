"""How a config is more lenient than its base's, and that in words."""

import math
from collections.abc import Iterator
from typing import Any

from bot import units
from bot.config import quality, startup
from bot.config.cases import DEFINING_KEYS, GATED_BY_DEFAULT, GATED_UNDER_LOAD, Case
from bot.config.schema import STORED_TOLERANCE, Benchmark
from bot.results.metrics import DEFAULT_BUDGET, METRICS, PHASES, QUALITY
from bot.words import name

RECIPE = ("model", "setup", "python", "runtimes", "provider_options", "results")
OF_SAMPLES = ("mean", "stddev", "min", "max", "p95", "p99")
SWEPT = ("provider", "threads", "dims", "rows")
Loosened = tuple[str, str, Any]
"""A key, the metric if the key is a table, and the base's value."""


def loosened_keys(new: Benchmark, old: Benchmark) -> Iterator[Loosened]:
    if new.threshold > old.threshold:
        yield "threshold", "", old.threshold
    yield from _loosened_metrics(new, old)
    if _tolerance(new) > _tolerance(old) or (new.tolerance is None and old.tolerance is not None):
        yield "tolerance", "", old.tolerance
    if new.quality != old.quality and (old.quality or quality.replaces_stored_check(new.quality)):
        yield "quality", "", old.quality
    if old.better and new.better != old.better and new.command == old.command:
        yield "better", "", old.better
    if new.timeout < old.timeout:
        yield "timeout", "", old.timeout  # a size that is past it on both sides is skipped
    if (new.budget or DEFAULT_BUDGET) < (old.budget or DEFAULT_BUDGET):
        yield "budget", "", old.budget  # too short a time ends as inconclusive, which may pass


def _loosened_metrics(new: Benchmark, old: Benchmark) -> Iterator[Loosened]:
    for metric in old.thresholds | new.thresholds:
        was = _threshold(old, metric, may_be_main=True)
        gains_floor = old.thresholds.get(metric) and _has_floor(new, metric)
        if _threshold(new, metric) > was or gains_floor:
            yield "thresholds", metric, was
    for metric, limit in old.limits.items():
        sign = -1 if METRICS[metric].higher_is_better else 1
        if metric not in new.limits or sign * new.limits[metric] > sign * limit:
            yield "limits", metric, limit


def _threshold(settings: Benchmark, metric: str, may_be_main: bool = False) -> float:
    """Only a harness's output shows which metric is its main one, and so is gated."""
    if metric == QUALITY:
        return (settings.quality and settings.threshold_of(metric)) or math.inf
    if _has_floor(settings, metric) and not (settings.format and may_be_main):
        return startup.THRESHOLD
    under_load = GATED_UNDER_LOAD if settings.concurrency else ()
    is_gated = metric in (*GATED_BY_DEFAULT, *PHASES, *under_load)
    if settings.format:
        is_gated = (is_gated or may_be_main) and metric not in OF_SAMPLES
    return settings.thresholds.get(metric, settings.threshold if is_gated else None) or math.inf


def _has_floor(settings: Benchmark, metric: str) -> bool:
    may_have_it = settings.kind != "command" or bool(settings.format)
    return may_have_it and startup.has_default_gate(settings, metric)


def _tolerance(settings: Benchmark) -> float:
    """Stored outputs are checked even without one."""
    usual = STORED_TOLERANCE if settings.may_have_parts else math.inf
    return usual if settings.tolerance is None else settings.tolerance


def describe(case: Case, old: Case) -> Iterator[str]:
    subject, new = name(case.own.name), case.benchmark
    loosened = list(loosened_keys(new, old.benchmark))
    for key, metric, value in loosened:
        if key == "quality":
            yield f"It {'changes' if new.quality else 'removes'} the `quality` of {subject}."
            continue
        tables = {"thresholds": _threshold(new, metric), "limits": new.limits.get(metric)}
        wanted = tables[key] if metric else getattr(new, key)
        sizes = [_show(key, metric, size) for size in (value, wanted)]
        if key == "thresholds" and _has_floor(new, metric):
            sizes[1] += f" and at least {units.show(startup.FLOOR, units.SECONDS)}"
        setting = name(f"{key}.{metric}" if metric else key)
        yield f"It loosens {setting} of {subject} from {' to '.join(sizes)}."
    told = [key for key, _, _ in loosened]
    if new.budget and not old.benchmark.budget and "budget" not in told:
        # The default grows with the time that a pair takes, so this may be more or less.
        yield f"It replaces the default `budget` of {subject} with {new.budget:g} s."
    keys = [
        key
        for key in (*RECIPE, *DEFINING_KEYS, "generate", "concurrency")
        if key not in told and getattr(new, key) != getattr(old.benchmark, key)
    ]
    if old.name in case.names:
        keys += [key for key in SWEPT if getattr(case, key) != getattr(old, key)]
    if keys:
        yield f"It changes what {subject} measures: {', '.join(map(name, keys))}."


def _show(key: str, metric: str, value: Any) -> str:
    if value is None or value == math.inf:
        return "none" if metric else "the default"
    if key == "better":
        return str(value)
    if key == "limits":
        return units.show(value, METRICS[metric].unit)
    if key in ("budget", "timeout"):
        return f"{value:g} s"
    return f"{value:g}" if key == "tolerance" else f"{value * 100:g}%"
