"""From a file for each run to a timeline for each benchmark, with numpy doing the turning."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bot.history.store.overview import Column, Segment, Timeline
from bot.history.store.record_file import Sheet
from bot.results.findings import Verdict
from bot.results.records import Alert, State

NO_CHANGE = (np.nan,) * 3
Key = tuple[str | None, str]
"""A metric and which of its numbers, or no metric and a place."""


def timelines(
    sheets: Iterable[Sheet], line: Sequence[str], present_name: Callable[[str, str], str]
) -> list[Timeline]:
    """`line` has the commits, oldest first. `present_name` takes a config and a stored name."""
    gathering = _Gathering({commit: index for index, commit in enumerate(line)}, present_name)
    for sheet in sheets:
        gathering.add(sheet)
    return sorted(gathering.finish(), key=lambda timeline: (timeline.config, timeline.name))


class _Gathering:
    def __init__(self, order: Mapping[str, int], present_name: Callable[[str, str], str]) -> None:
        self._order, self._present_name = order, present_name
        self._timelines: list[Timeline] = []
        self._numbers: dict[tuple[str, str], int] = {}
        self._segments: dict[tuple[int, str], int] = {}
        self._layouts: dict[tuple[str, ...], tuple[Column, Column]] = {}
        self._rows = 0
        self._chunks: dict[Key, list[tuple[int, Column]]] = defaultdict(list)
        self._alerts: dict[tuple[int, str, str], Alert] = {}
        self._alerted: dict[tuple[int, str, str], set[str]] = defaultdict(set)
        self._absences: dict[int, tuple[int, Verdict]] = {}

    def add(self, sheet: Sheet) -> None:
        # Most runs have the cases and segments of an earlier one.
        if (layout := (sheet.config, *sheet.cases, *sheet.segment)) not in self._layouts:
            self._layouts[layout] = self._lay_out(sheet)
        owners, segments = self._layouts[layout]
        columns: dict[Key, Column] = {
            (None, "owner"): owners,
            (None, "segment"): segments,
            (None, "commit"): np.full(len(owners), self._order[sheet.commit], np.float32),
            (None, "control"): np.array(
                [self._order.get(c or "") for c in sheet.control], np.float32
            ),
        }
        for key, column in itertools.chain(columns.items(), _numbers(sheet)):
            self._chunks[key].append((self._rows, column))
        self._rows += len(owners)
        for index in np.flatnonzero(np.isnan(segments)):
            if sheet.verdict[index] in (Verdict.FAILED, Verdict.REMOVED):
                self._absences[int(owners[index])] = self._order[sheet.commit], sheet.verdict[index]
        for alert in sheet.alerts:
            if alert.is_confirmed:
                self._note(self._number(sheet.config, alert.benchmark), alert)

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

    def _lay_out(self, sheet: Sheet) -> tuple[Column, Column]:
        machine, owners, segments = sheet.machine, [], []
        runner = ", ".join([machine.cpu, f"{machine.cpus} CPUs", *machine.gpus])
        for index, name in enumerate(sheet.cases):
            owners.append(number := self._number(sheet.config, name))
            timeline, key = self._timelines[number], (number, sheet.segment[index])
            timeline.provider = sheet.provider[index] or timeline.provider
            if sheet.segment[index] and key not in self._segments:
                self._segments[key] = len(timeline.segments)
                label = runner if machine.cpus else "Imported"
                timeline.segments.append(Segment(key[1], label))
            segments.append(self._segments.get(key))
        return np.array(owners, np.float32), np.array(segments, np.float32)

    def _number(self, config: str, name: str) -> int:
        if (key := (config, self._present_name(config, name))) not in self._numbers:
            self._numbers[key] = len(self._timelines)
            self._timelines.append(Timeline(*key))
        return self._numbers[key]

    def _note(self, number: int, alert: Alert) -> None:
        """Later records repeat an open alert, briefly, and perhaps without knowing of its fix."""
        earlier = self._alerts.setdefault(key := (number, alert.metric, alert.first_slow), alert)
        self._alerted[key].add(alert.segment)
        age = [self._order.get(each.updated_at, -1) for each in (earlier, alert)]
        if age[1] > age[0] or (age[1] == age[0] and alert.state is not State.OPEN):
            self._alerts[key] = replace(alert, cause=earlier.cause, operators=earlier.operators)


def _numbers(sheet: Sheet) -> Iterator[tuple[Key, Column]]:
    for part, columns in (("value", sheet.values), ("control_level", sheet.control_levels)):
        for metric, column in columns.items():
            yield (metric, part), np.array(column, np.float32)
    for metric, changes in sheet.changes.items():
        flat = itertools.chain.from_iterable([change or NO_CHANGE for change in changes])
        triples = np.fromiter(flat, np.float32).reshape(-1, 3)
        for part, numbers in zip(("change", "low", "high"), triples.T, strict=True):
            yield (metric, part), numbers
