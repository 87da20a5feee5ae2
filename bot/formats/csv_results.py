"""Results as CSV with the columns benchmark, value and unit. Repeated rows are samples."""

import functools
from collections import defaultdict
from collections.abc import Iterator

from bot.errors import FormatError
from bot.formats.csv_table import Table
from bot.formats.quantities import Quantity, quantity
from bot.formats.samples import failed, measured
from bot.results.metrics import METRICS
from bot.results.other_tools import Session

PASSED = ("", "ok", "pass", "passed", "success", "true")
DIRECTIONS = {"": None, "lower": False, "smaller": False, "higher": True, "bigger": True}
LATENCY = ("time", "median", "p50", "duration")


def entries(table: Table) -> Iterator[tuple[str, Quantity, float | None]]:
    """Each row's benchmark, what it measures, and its value as written. None if it failed."""
    columns = table.required("unit"), *map(table.column, ("metric", "better", "status"))
    has_units = any(columns[0])
    rows = zip(table.lines, table.filled("benchmark"), table.values(), *columns, strict=True)
    for line, name, value, unit, metric, better, status in rows:
        try:
            if has_units and value is not None and not (unit or metric):
                raise ValueError("it has no unit. Fill it in or, if it is a total, remove the row")
            kind = _kind(unit, metric, better)
        except ValueError as error:
            raise FormatError(f"line {line}: {error}") from None
        yield name, kind, value if not status or status.casefold() in PASSED else None


def read(table: Table) -> Session:
    if len(set(table.column("commit"))) > 1:
        raise FormatError("it has the results of several commits. Keep those of one")
    series: dict[str, dict[Quantity, list[float]]] = defaultdict(lambda: defaultdict(list))
    failures: dict[tuple[str, str], int] = defaultdict(int)
    for name, kind, value in entries(table):
        samples = series[name][kind._replace(factor=1.0)]
        if value is None:
            failures[name, kind.metric] += 1
        else:
            samples.append(value * kind.factor)
    for name, kinds in series.items():
        # A row that failed may have no unit.
        unknown = [k.unit for k, samples in kinds.items() if samples and k.higher_is_better is None]
        if unknown and len(kinds) > 1 and "metric" not in table.columns:
            raise FormatError(
                f"some rows of {name!r} have the unknown unit {unknown[0]!r}. "
                "Correct it, or add a column metric"
            )
    results = [
        failed(name, "A row failed or has no value.", kind, count)
        if (count := failures[name, kind.metric])
        else measured(name, kind, samples)
        for name, kinds in series.items()
        for kind, samples in kinds.items()
    ]
    return Session(results)


@functools.lru_cache(maxsize=1024)
def _kind(unit: str, metric: str, better: str) -> Quantity:
    kind, plain = quantity(unit), "_".join(metric.casefold().split())
    if better.casefold() not in DIRECTIONS:
        raise ValueError(f"better is {better[:100]!r}. Write lower or higher")
    if known := METRICS.get(plain := "latency" if plain in LATENCY else plain):
        if known.unit not in ("", kind.unit):
            raise ValueError(f"{plain} cannot be in {unit[:100]!r}. Use a unit like {known.unit}")
        kind = kind._replace(metric=plain, higher_is_better=known.higher_is_better)
    elif metric:
        kind = kind._replace(metric=metric)
    return kind._replace(higher_is_better=DIRECTIONS[better.casefold()]) if better else kind
