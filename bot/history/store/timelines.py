"""A whole history as a timeline for each benchmark, turned by numpy from a file for each run."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.config import startup
from bot.history.store.record_file import RecordFile
from bot.results.findings import Verdict
from bot.results.records import IMPORTED, Alert, State, StoredCase

DECIMALS = 6
"""Rounding a change or a level to these takes off what single precision added."""
NO_CHANGE = (np.nan,) * 3
Key = tuple[str | None, str]
"""A metric and which of its numbers, or no metric and a place."""
Column = NDArray[np.float32]
"""A number for each run of a benchmark, oldest first. NaN where the run has none."""


@dataclass(frozen=True)
class Segment:
    key: str
    runner: str


@dataclass
class Timeline:
    """One benchmark of one config."""

    config: str
    name: str
    provider: str = ""
    segments: list[Segment] = field(default_factory=list)
    places: dict[str, Column] = field(default_factory=dict)
    """`commit` and `control` index the commits, and `segment` the list above."""
    metrics: dict[str, dict[str, Column]] = field(default_factory=dict)
    """For each: `value`, and if it is gated `change`, `low`, `high` and `control_level`."""
    alerts: dict[Alert, set[str]] = field(default_factory=dict)
    """The confirmed ones as they stand now, each with the segments that had it."""
    absence: Verdict | None = None
    """Why its last value is not of today: it has failed since, or been removed."""

    def runs(self, segment: int, commits: Sequence[str]) -> Iterator[tuple[str, StoredCase]]:
        """With their commits, and only what detection reads: few of a paired run's values."""
        rows = np.flatnonzero(self.places["segment"] == segment)
        key = self.segments[segment].key
        places = (self.places[name][rows].tolist() for name in ("commit", "control"))
        values = self._cells(rows, "value", only=() if key == IMPORTED else startup.METRICS)
        changes = self._cells(rows, "change", "low", "high")
        cells = values, changes, self._cells(rows, "control_level")
        for commit, control, value, change, level in zip(*places, *cells, strict=True):
            known = commits[int(control)] if control >= 0 else None
            run = StoredCase(Verdict.ADDED, known, "", value, change, key, level)
            yield commits[int(commit)], run

    def _cells(
        self, rows: NDArray[np.intp], *parts: str, only: Sequence[str] = ()
    ) -> list[dict[str, Any]]:
        """For each row, the number or numbers of each metric that has them."""
        cells: list[dict[str, Any]] = [{} for _ in rows]
        for metric, columns in self.metrics.items():
            if parts[0] in columns and (not only or metric in only):
                table = np.column_stack([columns[part][rows] for part in parts]).astype(float)
                present = np.flatnonzero(~np.isnan(table[:, 0]))
                table = table[present] if parts == ("value",) else table[present].round(DECIMALS)
                numbers = map(tuple, table.tolist()) if parts[1:] else table.ravel().tolist()
                for row, number in zip(present.tolist(), numbers, strict=True):
                    cells[row][metric] = number
        return cells


@dataclass(frozen=True)
class Overview:
    """What the dashboard shows."""

    address: str
    """The repository's on the web, or empty."""
    commits: list[tuple[str, int, str]]
    """The hash, time and subject of each, oldest first."""
    timelines: list[Timeline]
    notes: list[str]


def timelines(
    files: Iterable[RecordFile], line: Sequence[str], present_name: Callable[[str, str], str]
) -> list[Timeline]:
    """`line` has the commits, oldest first. `present_name` takes a config and a stored name."""
    builder = _TimelineBuilder({commit: index for index, commit in enumerate(line)}, present_name)
    for file in files:
        builder.add(file)
    return sorted(builder.finish(), key=lambda timeline: (timeline.config, timeline.name))


class _TimelineBuilder:
    def __init__(self, order: Mapping[str, int], present_name: Callable[[str, str], str]) -> None:
        self._order, self._present_name = order, present_name
        self._timelines: list[Timeline] = []
        self._indexes: dict[tuple[str, str], int] = {}
        self._segments: dict[tuple[int, str], int] = {}
        self._layouts: dict[tuple[str, ...], tuple[Column, Column]] = {}
        self._rows = 0
        self._chunks: dict[Key, list[tuple[int, Column]]] = defaultdict(list)
        self._alerts: dict[tuple[int, str, str], Alert] = {}
        self._alerted: dict[tuple[int, str, str], set[str]] = defaultdict(set)
        self._absences: dict[int, tuple[int, Verdict]] = {}

    def add(self, file: RecordFile) -> None:
        # Most runs have the cases and segments of an earlier one.
        if (layout := (file.config, *file.cases, *file.segment)) not in self._layouts:
            self._layouts[layout] = self._lay_out(file)
        owners, segments = self._layouts[layout]
        controls = [self._order.get(control or "") for control in file.control]
        columns: dict[Key, Column] = {
            (None, "owner"): owners,
            (None, "segment"): segments,
            (None, "commit"): np.full(len(owners), self._order[file.commit], np.float32),
            (None, "control"): np.array(controls, np.float32),
        }
        for key, column in itertools.chain(columns.items(), _numbers(file)):
            self._chunks[key].append((self._rows, column))
        self._rows += len(owners)
        for index in np.flatnonzero(np.isnan(segments)):
            if file.verdict[index] in (Verdict.FAILED, Verdict.REMOVED):
                self._absences[int(owners[index])] = self._order[file.commit], file.verdict[index]
        for alert in file.alerts:
            if alert.is_confirmed:
                self._keep_newest(self._index_of(file.config, alert.benchmark), alert)

    def finish(self) -> list[Timeline]:
        owners = self._whole((None, "owner"))
        by_owner = np.argsort(owners, kind="stable")
        ends = np.searchsorted(owners[by_owner], np.arange(1, len(self._timelines)))
        for metric, part in list(self._chunks):
            columns = np.split(self._whole((metric, part))[by_owner], ends)
            for timeline, column in zip(self._timelines, columns, strict=True):
                if metric is None:
                    timeline.places[part] = column
                elif not np.isnan(column).all():
                    timeline.metrics.setdefault(metric, {})[part] = column
        for key, alert in self._alerts.items():
            self._timelines[key[0]].alerts[alert] = self._alerted[key]
        for number, (commit, verdict) in self._absences.items():
            if self._timelines[number].places["commit"][-1] == commit:
                self._timelines[number].absence = verdict
        return self._timelines

    def _whole(self, key: Key) -> Column:
        whole = np.full(self._rows, np.nan, np.float32)
        for start, chunk in self._chunks.pop(key, []):
            whole[start : start + len(chunk)] = chunk
        return whole

    def _lay_out(self, file: RecordFile) -> tuple[Column, Column]:
        machine, owners, segments = file.machine, [], []
        runner = ", ".join([machine.cpu, f"{machine.cpus} CPUs", *machine.gpus])
        for index, name in enumerate(file.cases):
            owners.append(number := self._index_of(file.config, name))
            timeline, key = self._timelines[number], (number, file.segment[index])
            timeline.provider = file.provider[index] or timeline.provider
            if file.segment[index] and key not in self._segments:
                self._segments[key] = len(timeline.segments)
                label = runner if machine.cpus else "Imported"
                timeline.segments.append(Segment(key[1], label))
            segments.append(self._segments.get(key))
        return np.array(owners, np.float32), np.array(segments, np.float32)

    def _index_of(self, config: str, name: str) -> int:
        if (key := (config, self._present_name(config, name))) not in self._indexes:
            self._indexes[key] = len(self._timelines)
            self._timelines.append(Timeline(*key))
        return self._indexes[key]

    def _keep_newest(self, number: int, alert: Alert) -> None:
        """Later records repeat an open alert, briefly, and perhaps without knowing of its fix."""
        earlier = self._alerts.setdefault(key := (number, alert.metric, alert.first_slow), alert)
        self._alerted[key].add(alert.segment)
        age = [self._order.get(each.updated_at, -1) for each in (earlier, alert)]
        if age[1] > age[0] or (age[1] == age[0] and alert.state is not State.OPEN):
            self._alerts[key] = replace(alert, cause=earlier.cause, operators=earlier.operators)


def _numbers(file: RecordFile) -> Iterator[tuple[Key, Column]]:
    for part, columns in (("value", file.values), ("control_level", file.control_levels)):
        for metric, column in columns.items():
            yield (metric, part), np.array(column, np.float32)
    for metric, changes in file.changes.items():
        flat = itertools.chain.from_iterable([change or NO_CHANGE for change in changes])
        triples = np.fromiter(flat, np.float32).reshape(-1, 3)
        for part, numbers in zip(("change", "low", "high"), triples.T, strict=True):
            yield (metric, part), numbers
