"""Another harness's results, as Laggard's metrics."""

from collections.abc import Sequence

from bot import units
from bot.errors import BenchmarkError
from bot.results.metrics import METRICS
from bot.results.other_tools import Result

ALIASES = {"allocs/op": "allocations"}


def values(results: Sequence[Result], better: str | None) -> dict[str, float]:
    """Of one benchmark, the main metric first. Further ones that Laggard lacks are left out."""
    if any(result.failure or result.value is None for result in results):
        raise BenchmarkError("The harness reports it as failed. The log has the reason.")
    main, *others = results
    found = {_main_metric(main, better): main.value or 0.0}
    for result in others:
        if metric := _known(result):
            found.setdefault(metric, result.value or 0.0)
    found |= {metric: value for metric, value in main.summary.items() if metric in METRICS}
    if min(found.values()) < 0:
        raise BenchmarkError("A negative value has no change in percent. Report a positive one.")
    return found


def _known(result: Result) -> str | None:
    metric = METRICS.get(name := ALIASES.get(result.metric, result.metric))
    return name if metric and metric.unit in ("", result.unit) else None


def _main_metric(result: Result, better: str | None) -> str:
    is_higher, known = result.higher_is_better, _known(result)
    if better and result.unit != units.SECONDS:
        is_higher = better == "higher"
    if is_higher is None:
        raise BenchmarkError(
            'Its unit does not say which way is better. Set better = "lower" or "higher".'
        )
    if known and METRICS[known].higher_is_better == is_higher:
        return known
    return "score" if is_higher else "latency" if result.unit == units.SECONDS else "cost"
