"""A run's sweeps as tables of sizes by runtimes, and as CSV."""

import csv
import io
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.table import Table

from bot import units
from bot.publish.terminal.sweep_cell import Cell
from bot.publish.terminal.tables import grid, line
from bot.results.metrics import METRICS
from bot.words import printable

OTHER_METRICS = ("mean", "p95", "load_time", "first_run", "peak_memory")
CSV_COLUMNS = (
    *("benchmark", "part", "rows", "dims", "runtime", "provider", "threads"),
    *("status", "metric", "value", "unit", "reference", "speed_up", *OTHER_METRICS),
)
FORMULA_STARTS = ("=", "+", "-", "@")


def tables(cells: Sequence[Cell]) -> Iterator[Table]:
    """One for each config entry with a sweep or a reference."""
    entries = defaultdict(list)
    for cell in cells:
        entries[cell.entry].append(cell)
    for entry, own in entries.items():
        places = [_place(cell) for cell in own]
        swept = {key for key in places[0] if len({place[key] for place in places}) > 1}
        if swept - {"part"} or any(cell.reference for cell in own):
            yield _table(entry, own, swept)


def as_csv(cells: Sequence[Cell]) -> str:
    """A row for each case, with times in seconds and sizes in bytes."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(CSV_COLUMNS)
    writer.writerows(map(_written, _row(cell)) for cell in cells)
    return text.getvalue()


def _place(cell: Cell) -> dict[str, str]:
    sizes = {f"size {axis}": f"{axis}={size}" for axis, size in cell.sizes.items()}
    ways = {"runtime": cell.runtime, "provider": cell.provider}
    return {"part": cell.part, **sizes, **ways, "threads": f"threads={cell.threads}"}


def _table(entry: str, cells: list[Cell], swept: set[str]) -> Table:
    rows: dict[str, dict[str, Cell]] = defaultdict(dict)
    for cell in cells:
        place = {key: label for key, label in _place(cell).items() if key in swept}
        ways = [place.pop(key) for key in ("runtime", "provider", "threads") if key in place]
        rows[" ".join(place.values())][" ".join(ways) or "Median"] = cell
    columns = list(dict.fromkeys(way for row in rows.values() for way in row))
    has_reference = any(cell.reference for cell in cells)
    table = grid(entry, *["Reference"] * has_reference, *columns)
    for size, row in rows.items():
        times = [cell.reference for cell in row.values() if cell.reference]
        reference = units.show(statistics.median(times), units.SECONDS) if times else ""
        shown = (_shown(row[way]) if way in row else "" for way in columns)
        table.add_row(line(size), *[reference] * has_reference, *shown)
    return table


def _shown(cell: Cell) -> str:
    if cell.status != "ok":
        return cell.status
    metric, value = next(iter(cell.values.items()))
    shown, ratio = units.show(value, METRICS[metric].unit), cell.speed_up
    return f"{shown} ({ratio:{',.0f' if ratio >= 10 else '.2g'}}×)" if ratio else shown


def _row(cell: Cell) -> list[str | float | None]:
    metric, value = next(iter(cell.values.items()), ("latency", None))
    dims = " ".join(f"{axis}={size}" for axis, size in cell.sizes.items() if axis != "rows")
    return [
        *(cell.name, cell.part, cell.sizes.get("rows"), dims),
        *(cell.runtime, cell.provider, cell.threads or None),
        *(cell.status, metric, value, METRICS[metric].unit, cell.reference, cell.speed_up),
        *map(cell.values.get, OTHER_METRICS),
    ]


def _written(value: str | float | None) -> str | float | None:
    """A spreadsheet would run a name that looks like a formula."""
    if not isinstance(value, str):
        return f"{value:.6g}" if isinstance(value, float) else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
