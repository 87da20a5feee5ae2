"""From a file's samples and summaries to results."""

import itertools
import math
import statistics
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from bot.errors import FormatError
from bot.formats.quantities import Quantity, quantity
from bot.results.metrics import METRICS
from bot.results.other_tools import Result
from bot.results.spread import spread

LARGEST = 1e30
ROUNDING = 1e-4
SECONDS = quantity("s")
ORDERED = ("min", "median", "p95", "p99", "max")


def measured(
    name: str,
    kind: Quantity,
    samples: Sequence[float] = (),
    stated: Mapping[str, float | None] | None = None,
    wanted: Collection[str] = (),
) -> Result:
    """`stated` is the file's own summary: a median or a mean, and any of `Result.summary`.

    What is stated or `wanted` is summarised however few the samples.
    """
    claims = {key: value for key, value in (stated or {}).items() if value is not None}
    _require_possible(name, kind, [*samples, *claims.values()])
    figures = _summarize(samples) if samples else claims
    for key, claim in claims.items():
        # Tools differ on whether a deviation is that of the sample or of the population.
        if key != "stddev" and not math.isclose(claim, figures[key], rel_tol=ROUNDING):
            raise FormatError(
                f"{name!r} states a {key} of {claim:g}, but its samples give {figures[key]:g}. "
                "Give the file as its tool wrote it"
            )
    _require_order(name, figures)
    value = figures.get("median", figures.get("mean"))
    if value is None or (value == 0 and kind.metric == "latency"):
        reason = "The file has no value for it." if value is None else "Its time is zero."
        return failed(name, reason, kind)
    summary = {
        key: figure * kind.factor
        for key, figure in figures.items()
        if kind.metric == "latency"
        and key != "median"
        and (key in claims or key in wanted or len(samples) >= METRICS[key].min_calls)
    }
    scaled = [sample * kind.factor for sample in samples]
    return Result(
        name, kind.metric, kind.unit, kind.higher_is_better, value * kind.factor, scaled, summary
    )


def failed(name: str, reason: str, kind: Quantity = SECONDS, count: int = 1) -> Result:
    about = name, kind.metric, kind.unit, kind.higher_is_better
    return Result(*about, failure=reason, failed_samples=count)


def with_parameters(result: Result, given: Mapping[str, object] | None, family: str = "") -> Result:
    parameters = {key: str(value) for key, value in (given or {}).items()}
    return replace(result, parameters=parameters, family=family)


def named(metric: str, unit: str) -> Quantity:
    return quantity(unit)._replace(metric=metric)


def _summarize(samples: Sequence[float]) -> dict[str, float]:
    ordered = sorted(samples)
    # Python before 3.13 has no quantiles of one sample.
    cuts = statistics.quantiles(ordered, n=100, method="inclusive") if ordered[1:] else ordered * 99
    places = ordered[0], statistics.median(ordered), cuts[94], cuts[98], ordered[-1]
    moments = {"mean": statistics.fmean(samples), "stddev": spread(samples)}
    return moments | dict(zip(ORDERED, places, strict=True))


def _require_possible(name: str, kind: Quantity, values: Sequence[float]) -> None:
    least = -LARGEST if kind.higher_is_better is None else 0
    for value in values:
        if not least <= value < LARGEST:
            raise FormatError(
                f"{name!r} has the value {value:g}, which cannot have been measured. "
                "Correct it, or measure again"
            )


def _require_order(name: str, figures: Mapping[str, float]) -> None:
    for keys in ORDERED, ("min", "mean", "max"):
        known = [key for key in keys if key in figures]
        for low, high in itertools.pairwise(known):
            if figures[low] - figures[high] > abs(figures[high]) * ROUNDING:
                raise FormatError(
                    f"{name!r} states a {low} above its {high}. Give the file as its tool wrote it"
                )
