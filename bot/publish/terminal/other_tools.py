"""Other tools' results as a table for a terminal."""

from rich.console import Group, RenderableType

from bot import units, words
from bot.publish.terminal import tables
from bot.results.other_tools import Listing, Result

HEADER = ["Benchmark", "Metric", "Value", "p95", "Samples"]


def table(listing: Listing) -> RenderableType:
    results = listing.results
    count = len({result.name for result in results})
    title = f"{listing.format}: {words.counted(count, 'benchmark')}"
    title += f", pooled from {len(listing.sources):,} files" * (len(listing.sources) > 1)
    rows = [_row(result) for result in results[: tables.MOST_ROWS]]
    notes = [f"{result.name}: {result.failure}" for result in results if result.failure]
    notes += [f"--json has all {len(results):,} rows."] * (len(results) > len(rows))
    return Group(
        tables.line(title, "bold"),
        tables.drawn(words.Grid(HEADER, rows, texts=2)),
        *map(tables.line, dict.fromkeys(notes + listing.notes)),
    )


def _row(result: Result) -> list[str]:
    if result.value is None:
        return [result.name, result.metric, "failed", "", ""]
    p95 = result.summary.get("p95")
    return [
        result.name,
        result.metric,
        units.show(result.value, result.unit),
        units.show(p95, result.unit, result.value) if p95 else "",
        f"{len(result.samples):,}" if result.samples else "",
    ]
