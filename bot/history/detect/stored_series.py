"""The stored runs of each case, as series that go on when the control moves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import log1p
from statistics import fmean

from bot.config import Case, startup
from bot.config.name_lookup import renaming
from bot.config.schema import HistorySettings, Settings
from bot.history.detect.detector import DIGITS, Detector
from bot.results.grouping import grouped
from bot.results.metrics import METRICS
from bot.results.records import Alert, Record, State, StoredCase
from bot.stats.series import Point
from bot.stats.steps import Rules

Levels = dict[str, float]


@dataclass
class CommitRuns:
    """One case at one commit, in one segment. A job that ran again adds to `runs`."""

    commit: str
    runs: list[StoredCase] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)


@dataclass
class StoredSeries:
    """One case in one segment, oldest first."""

    entries: list[CommitRuns] = field(default_factory=list)
    levels: dict[str, Levels] = field(default_factory=dict)
    """Where each commit stands, for the entries that `points` has passed and their controls."""
    shifts: Levels = field(default_factory=dict)
    """What the last entry's stored levels are off by, as a backfill may have gone before it."""

    def points(self) -> Iterator[tuple[CommitRuns, dict[str, Point]]]:
        """A control that is older than the entries comes first, as their level began there."""
        for entry in self.entries:
            first = entry.runs[0]
            if first.control and not self.levels:
                levels = first.control_levels
                yield (
                    CommitRuns(first.control),
                    {m: Point(first.control, levels[m], 0.0) for m in levels},
                )
            yield entry, self.place(entry)

    def place(self, entry: CommitRuns) -> dict[str, Point]:
        placed = [self._place_run(entry.commit, run) for run in entry.runs]
        points = placed[0] if len(placed) == 1 else _averaged(entry.commit, placed)
        self.levels[entry.commit] = {metric: point.value for metric, point in points.items()}
        return points

    def _place_run(self, commit: str, run: StoredCase) -> dict[str, Point]:
        stored = run.control_levels
        offsets = {metric: level + self.shifts.get(metric, 0) for metric, level in stored.items()}
        if run.control:
            offsets |= self.levels.setdefault(run.control, offsets)
        for metric, level in stored.items():
            self.shifts[metric] = offsets[metric] - level
        if not run.changes:
            return {metric: Point(commit, offset, 0.0) for metric, offset in offsets.items()}
        return {
            metric: Point(
                commit,
                offsets[metric] + log1p(change),
                (log1p(high) - log1p(low)) / 2,
                run.values.get(metric),
            )
            for metric, (change, low, high) in run.changes.items()
            if metric in offsets
        }


def _averaged(commit: str, runs: list[dict[str, Point]]) -> dict[str, Point]:
    found = grouped(item for run in runs for item in run.items())
    return {
        metric: Point(
            commit, fmean(p.value for p in own), fmean(p.margin or 0.0 for p in own), own[-1].amount
        )
        for metric, own in found.items()
    }


def by_case(records: Iterable[Record], cases: Sequence[Case]) -> dict[str, dict[str, StoredSeries]]:
    """By present name and segment. The records are in the order of their commits."""
    present_name = renaming(cases)
    found: dict[str, dict[str, StoredSeries]] = defaultdict(lambda: defaultdict(StoredSeries))
    for record in records:
        alerts = grouped((alert.benchmark, alert) for alert in record.alerts)
        for name, run in record.cases.items():
            if run.values and run.segment:
                entries = found[present_name(name)][run.segment].entries
                if not entries or entries[-1].commit != record.commit:
                    entries.append(CommitRuns(record.commit))
                entries[-1].runs.append(run)
                entries[-1].alerts += alerts[name]
    return {name: dict(segments) for name, segments in found.items()}


def rules(own: Settings, metrics: Iterable[str], settings: HistorySettings) -> dict[str, Rules]:
    """A later release's metric has none, as no config of this one can give its threshold."""
    shared = settings.window, settings.least_history, settings.sigmas
    return {
        metric: Rules(log1p(startup.THRESHOLD), *shared, startup.FLOOR)
        if startup.has_default_gate(own, metric)
        else Rules(log1p(bar), *shared)
        for metric in metrics
        if metric in METRICS and (bar := own.threshold_of(metric))
    }


def resume(detector: Detector, stored: StoredSeries) -> Detector:
    """Brings a new detector to where the series' last run left its own."""
    unreported_fixes: dict[tuple[str, ...], Alert] = {}
    for entry, points in stored.points():
        alerts = [
            replace(alert, level=round(alert.level + stored.shifts.get(alert.metric, 0), DIGITS))
            for alert in entry.alerts
            if alert.state is not State.SUSPECT
        ]
        detector.remember(
            a for a in alerts if a.updated_at != entry.commit and a.key not in detector.alerts
        )
        values = entry.runs[-1].values if entry.runs else {}
        unreported_fixes |= {alert.key: alert for alert in detector.add(points, values)}
        for alert in alerts:
            if alert.state is State.FIXED or alert.updated_at == entry.commit:
                unreported_fixes.pop(alert.key, None)
                detector.remember([alert])
                if alert.state in (State.OPEN, State.ACCEPTED):
                    detector.restart(alert)
    detector.unreported_fixes = list(unreported_fixes.values())
    return detector
