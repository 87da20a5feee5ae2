"""A run's sweeps as tables of sizes by runtimes, and as CSV."""

import csv
import io
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.table import Table

from bot import units
from bot.config import Case
from bot.config.values import SUFFIX
from bot.publish.terminal.tables import drawn
from bot.results.evidence import Evidence
from bot.results.findings import Verdict
from bot.results.grouping import grouped
from bot.results.metrics import METRICS
from bot.results.report import Report
from bot.stats import metric_values
from bot.words import Grid, printable

OTHER_METRICS = ("mean", "p95", "load_time", "first_run", "peak_memory")
CSV_COLUMNS = (
    *("benchmark", "part", "rows", "dims", "runtime", "provider", "threads"),
    *("status", "metric", "value", "unit", "reference", "speed_up", *OTHER_METRICS),
)
FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class SweepResult:
    """What `run` measured of a case, and its place in the sweep."""

    name: str
    entry: str
    """The name in the config."""
    part: str
    sizes: dict[str, int]
    """Rows and axes."""
    runtime: str
    provider: str
    threads: int
    status: str
    """One of ok, skipped and failed."""
    values: dict[str, float]
    """By metric, the main one first."""
    reference: float | None
    """The reference's median latency."""

    @property
    def speed_up(self) -> float | None:
        return self.reference / self.values["latency"] if self.reference else None


def results(cases: Sequence[Case], report: Report) -> list[SweepResult]:
    evidence = {item.benchmark: item for item in report.evidence}
    failed = {finding.benchmark for finding in report.with_verdict(Verdict.FAILED)}
    names = dict.fromkeys([*evidence, *(finding.benchmark for finding in report.findings)])
    return [
        _result(case, name, evidence.get(name), name in failed)
        for case in cases
        for name in (filter(case.covers, names) if case.benchmark.may_have_parts else [case.name])
    ]


def _result(case: Case, name: str, evidence: Evidence | None, has_failed: bool) -> SweepResult:
    runs, reference = (evidence.alone, evidence.reference) if evidence else ([], [])
    sizes = {"rows": case.rows, "concurrency": case.callers, "prompt_tokens": case.prompt_tokens}
    return SweepResult(
        name,
        case.own.name,
        name.removeprefix(case.name)[1:-1],
        {key: size for key, size in sizes.items() if size} | case.dims,
        case.runtime,
        case.provider.removesuffix(SUFFIX).lower(),
        case.threads,
        "failed" if has_failed else "ok" if runs else "skipped",
        (runs[0].reported if runs else {}) | metric_values.summarize(runs),
        metric_values.value(reference, "latency") if reference else None,
    )


def tables(results: Sequence[SweepResult]) -> Iterator[Table]:
    """One for each config entry with a sweep or a reference."""
    for entry, own in grouped((result.entry, result) for result in results).items():
        places = [_place(result) for result in own]
        swept = {key for key in places[0] if len({place[key] for place in places}) > 1}
        if swept - {"part"} or any(result.reference for result in own):
            yield _table(entry, own, swept)


def as_csv(results: Sequence[SweepResult]) -> str:
    """A row for each case, with times in seconds and sizes in bytes."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(CSV_COLUMNS)
    writer.writerows(map(_written, _row(result)) for result in results)
    return text.getvalue()


def _place(result: SweepResult) -> dict[str, str]:
    sizes = {f"size {axis}": f"{axis}={size}" for axis, size in result.sizes.items()}
    ways = {"runtime": result.runtime, "provider": result.provider}
    return {"part": result.part, **sizes, **ways, "threads": f"threads={result.threads}"}


def _table(entry: str, results: list[SweepResult], swept: set[str]) -> Table:
    rows: dict[str, dict[str, SweepResult]] = defaultdict(dict)
    for result in results:
        place = {key: label for key, label in _place(result).items() if key in swept}
        ways = [place.pop(key) for key in ("runtime", "provider", "threads") if key in place]
        rows[" ".join(place.values())][" ".join(ways) or "Median"] = result
    columns = list(dict.fromkeys(way for row in rows.values() for way in row))
    has_reference = any(result.reference for result in results)
    table = Grid([entry, *["Reference"] * has_reference, *columns], [])
    for size, row in rows.items():
        times = [result.reference for result in row.values() if result.reference]
        reference = units.show(statistics.median(times), units.SECONDS) if times else ""
        shown = (_shown(row[way]) if way in row else "" for way in columns)
        table.rows.append([size, *[reference] * has_reference, *shown])
    return drawn(table, "ellipsis")


def _shown(result: SweepResult) -> str:
    if result.status != "ok":
        return result.status
    metric, value = next(iter(result.values.items()))
    shown, ratio = units.show(value, METRICS[metric].unit), result.speed_up
    return f"{shown} ({ratio:{',.0f' if ratio >= 10 else '.2g'}}×)" if ratio else shown


def _row(result: SweepResult) -> list[str | float | None]:
    metric, value = next(iter(result.values.items()), ("latency", None))
    dims = " ".join(f"{axis}={size}" for axis, size in result.sizes.items() if axis != "rows")
    return [
        *(result.name, result.part, result.sizes.get("rows"), dims),
        *(result.runtime, result.provider, result.threads or None),
        *(result.status, metric, value, METRICS[metric].unit, result.reference, result.speed_up),
        *map(result.values.get, OTHER_METRICS),
    ]


def _written(value: str | float | None) -> str | float | None:
    """A spreadsheet would run a name that looks like a formula."""
    if not isinstance(value, str):
        return f"{value:.6g}" if isinstance(value, float) else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
