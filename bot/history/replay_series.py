"""Histories as the series that detection reads, one benchmark in one segment at a time."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.history.detect.replay import unpaired
from bot.history.detect.tracks import Entry, Track
from bot.results.records import IMPORTED, Row
from bot.stats.series import Point

if TYPE_CHECKING:
    from bot.history.store.overview import Timeline


@dataclass(frozen=True)
class Course:
    name: str
    segment: str
    metrics: list[str]
    commits: Iterable[Mapping[str, Point]]


def of_rows(rows: Iterable[Row]) -> list[Course]:
    results = defaultdict(list)
    for row in rows:
        results[row.benchmark].append((row.commit, row.metric, row.value))
    return [
        Course(name, "", list({metric: None for _, metric, _ in own}), unpaired(own))
        for name, own in results.items()
    ]


def of_timeline(timeline: "Timeline", commits: Sequence[str]) -> Iterator[Course]:
    for index, segment in enumerate(timeline.segments):
        part = "value" if segment.key == IMPORTED else "control_level"
        metrics = [metric for metric, columns in timeline.metrics.items() if part in columns]
        yield Course(timeline.name, segment.key, metrics, _points(timeline, index, commits))


def _points(
    timeline: "Timeline", segment: int, commits: Sequence[str]
) -> Iterator[dict[str, Point]]:
    """Made only when it is read, as all of them together would take gigabytes."""
    from bot.history.store.unpacking import runs  # a CSV file need not wait for numpy

    own = runs(timeline, segment, commits)
    if timeline.segments[segment].key == IMPORTED:
        yield from unpaired((commit, *item) for commit, run in own for item in run.values.items())
        return
    groups = itertools.groupby(own, key=lambda run: run[0])
    track = Track([Entry(commit, [run for _, run in group]) for commit, group in groups])
    yield from (points for _, points in track.points())
