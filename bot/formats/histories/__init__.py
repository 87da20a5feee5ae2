"""Histories that other tools kept: a CSV, or github-action-benchmark's data.js.

Reading a CSV imports nothing heavy, as that would take longer than replaying it.
"""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from bot import units
from bot.errors import FormatError
from bot.formats import csv_table
from bot.formats.csv_table import Table
from bot.formats.histories.dates import read_dates
from bot.formats.quantities import Quantity
from bot.formats.samples import LARGEST
from bot.formats.text import decode, document_at, read_bytes, reading
from bot.results.metrics import METRICS
from bot.results.records import Row

DATA_JS = re.compile(
    r'\s*(?:window\.BENCHMARK_DATA\s*=\s*|(?=\{\s*"(?:lastUpdate|repoUrl|entries)"))'
)
ROUNDED_HASH = re.compile(r"\d[.,]\d+E\+\d+")
GENERAL_METRICS = {
    (units.SECONDS, False): "latency",
    (units.BYTES, False): "memory",
    (units.PER_SECOND, True): "throughput",
    (units.BANDWIDTH, True): "bandwidth",
}
MOST_NAMED = 5
MOST_STEPS_BACK = 1 / 3
Entry = tuple[str, str, str, Quantity, float | None]
"""A commit, a time, a benchmark, what it measures, and the value as written."""
History = tuple[list[Row], list[str]]


def read_history(path: Path) -> History:
    """The rows, oldest first, and notes on what was left out."""
    with reading(path):
        if history := parse_history(decode(read_bytes(path))):
            return history
        raise FormatError(
            "it is not a history. Give a data.js of github-action-benchmark, or a CSV whose "
            "header names the columns commit, benchmark, value and unit"
        )


def parse_history(text: str) -> History | None:
    if start := DATA_JS.match(text):
        from bot.formats.histories import data_js  # needs pydantic, 50 ms

        return _rows(list(data_js.entries(document_at(text, start.end())[0])), [])
    table = csv_table.read_table(text)
    return _from_table(table) if table and "commit" in table.columns else None


def _from_table(table: Table) -> History:
    commits, notes = table.filled("commit"), []
    if rounded := next(filter(ROUNDED_HASH.fullmatch, dict.fromkeys(commits)), None):
        raise FormatError(
            f"line {table.lines[commits.index(rounded)]}: a spreadsheet has rounded a commit to "
            f"{rounded}. Import that column as text"
        )
    if not (times := read_dates(table.column("date"))):
        times = [""] * len(commits)
        notes.append("The dates are unclear, and were ignored. Write them like 2025-12-31.")
    entries = [
        (commit, time, *entry)
        for commit, time, entry in zip(commits, times, csv_table.entries(table), strict=True)
    ]
    if all(times) and _is_out_of_order(entries):
        # Commits of one date keep the file's direction.
        entries = sorted(entries[:: -1 if times[0] > times[-1] else 1], key=lambda e: e[1])
    _require_comparable(table, entries)
    return _rows(entries, notes)


def _is_out_of_order(entries: list[Entry]) -> bool:
    """Some dates may go back in a history that is in order, as where a commit was rebased."""
    latest: dict[tuple[str, str], str] = {}
    back = forth = 0
    for _, time, name, kind, _ in entries:
        before = latest.get((name, kind.metric), time)
        latest[name, kind.metric] = time
        back, forth = back + (time < before), forth + (time > before)
    return back > forth * MOST_STEPS_BACK


def _require_comparable(table: Table, entries: list[Entry]) -> None:
    kinds: dict[str, dict[str, Quantity]] = defaultdict(dict)
    for name, kind in dict.fromkeys((e[2], e[3]) for e in entries if e[4] is not None):
        if kind.higher_is_better is None:
            raise FormatError(
                f"{name!r} has the unit {kind.unit!r}, which does not tell whether more is better. "
                "Use a unit such as ms, MB or ops/s, or add a column better, with lower or higher"
            )
        kinds[name][kind.metric] = kind
    mixed = {name for name, own in kinds.items() if len(own) > 1 and "metric" not in table.columns}
    metrics: dict[tuple[str, str], str] = {}
    for commit, _, name, kind, _ in entries if mixed else ():
        if metrics.setdefault((commit, name), kind.metric) != kind.metric:
            mixed.discard(name)  # side by side they are two metrics, not one that changed its unit
    if mixed:
        one, other, *_ = (kind.unit for kind in kinds[min(mixed)].values())
        raise FormatError(
            f"the unit of {min(mixed)!r} changes from {one} to {other}, which cannot be compared. "
            "Correct the unit, or give the two different names"
        )


def _rows(entries: list[Entry], notes: list[str]) -> History:
    series = _series({(entry[2], entry[3]) for entry in entries if entry[4] is not None})
    rows, gaps, has_risen = [], [], set[tuple[str, str]]()
    for commit, time, name, kind, value in entries:
        if value and 0 < value < LARGEST:
            has_risen.add((name, kind.metric))
            rows.append(Row(commit, *series[name, kind], value * kind.factor, time))
        elif value == 0 and _is_amount(kind) and (name, kind.metric) not in has_risen:
            rows.append(Row(commit, *series[name, kind], 0.0, time))
        else:
            gaps.append(f"{name} at {commit[:12]}")
    if not rows:
        raise FormatError("it has no value above zero. Check that it is the right file")
    spellings = defaultdict(list)
    for name in dict.fromkeys(name for name, _ in series.values()):
        spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
    if alike := next((sorted(names) for names in spellings.values() if names[1:]), None):
        notes.append(f"{alike[0]!r} and {alike[1]!r} count as two benchmarks. Is one misspelled?")
    if gaps:
        more = f" and {len(gaps) - MOST_NAMED:,} more" * (len(gaps) > MOST_NAMED)
        named = ", ".join(gaps[:MOST_NAMED]) + more
        notes.append(f"Left out, as failed, empty or not a number above zero: {named}.")
    return rows, notes


def _is_amount(kind: Quantity) -> bool:
    """One can be zero until it first rises, which no time or rate can."""
    return kind.unit != units.SECONDS and kind.higher_is_better is False


def _series(kinds: set[tuple[str, Quantity]]) -> dict[tuple[str, Quantity], tuple[str, str]]:
    """Each one's benchmark and metric. Where two would share both, the name tells them apart."""
    sharing: dict[tuple[str, str], set[str]] = defaultdict(set)
    for name, kind in kinds:
        sharing[name, _metric(kind)].add(kind.metric)
    series = {}
    for name, kind in kinds:
        metric = _metric(kind)
        is_plain = kind.metric == metric or len(sharing[name, metric]) == 1
        series[name, kind] = name if is_plain else f"{name} ({kind.metric})", metric
    return series


def _metric(kind: Quantity) -> str:
    """One that Laggard knows, as a row's unit and direction follow from it."""
    nature, known = (kind.unit, bool(kind.higher_is_better)), METRICS.get(kind.metric)
    if known and (known.unit, known.higher_is_better) == nature:
        return kind.metric
    return GENERAL_METRICS.get(nature, "score" if kind.higher_is_better else "cost")
