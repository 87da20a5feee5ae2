"""From a timeline back to its runs, with only what detection reads of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.history.store.overview import Timeline
from bot.results.findings import Verdict
from bot.results.records import IMPORTED, StoredCase

DECIMALS = 6
"""Rounding a change or a level to these takes off what single precision added."""


def runs(
    timeline: Timeline, segment: int, commits: Sequence[str]
) -> Iterator[tuple[str, StoredCase]]:
    """With their commits. Only an imported run has values."""
    rows = np.flatnonzero(timeline.places["segment"] == segment)
    key = timeline.segments[segment].key
    places = (timeline.places[name][rows].tolist() for name in ("commit", "control"))
    values = _cells(timeline, rows, "value") if key == IMPORTED else [{}] * len(rows)
    changes = _cells(timeline, rows, "change", "low", "high")
    levels = _cells(timeline, rows, "control_level")
    for commit, control, value, change, level in zip(*places, values, changes, levels, strict=True):
        known = commits[int(control)] if control >= 0 else None
        yield commits[int(commit)], StoredCase(Verdict.ADDED, known, "", value, change, key, level)


def _cells(timeline: Timeline, rows: NDArray[np.intp], *parts: str) -> list[dict[str, Any]]:
    """For each row, the number or numbers of each metric that has them."""
    cells: list[dict[str, Any]] = [{} for _ in rows]
    for metric, columns in timeline.metrics.items():
        if parts[0] in columns:
            table = np.column_stack([columns[part][rows] for part in parts]).astype(float)
            present = np.flatnonzero(~np.isnan(table[:, 0]))
            table = table[present] if parts == ("value",) else table[present].round(DECIMALS)
            numbers = map(tuple, table.tolist()) if parts[1:] else table.ravel().tolist()
            for row, number in zip(present.tolist(), numbers, strict=True):
                cells[row][metric] = number
    return cells
