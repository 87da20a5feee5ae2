"""The alerts of one case in one segment, commit by commit. `record` and `replay` both use it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import median

from bot.results.findings import mean_echoes_median
from bot.results.metrics import METRICS, SWAY
from bot.results.records import Alert, Shape, State
from bot.stats.series import Point, Series
from bot.stats.steps import Rise, Rules

DIGITS = 4
MOST_RERUNS = 3
LARGEST_LOG = 20
NONE: Mapping[str, float] = {}


class Detector:
    def __init__(self, benchmark: str, segment: str, rules: Mapping[str, Rules]) -> None:
        """`rules` are by metric."""
        self.benchmark, self.segment = benchmark, segment
        self.series = {metric: Series(each) for metric, each in rules.items()}
        self.alerts: dict[tuple[str, ...], Alert] = {}
        self.has_improved = False
        """At the newest commit."""
        self.unreported_fixes: list[Alert] = []
        """Fixes by earlier commits that no record has, as where jobs ended out of order."""
        self._amounts: dict[str, float] = {}
        """The newest value of each metric that has a floor, in its unit."""

    def add(self, points: Mapping[str, Point], values: Mapping[str, float] = NONE) -> list[Alert]:
        """Takes one commit's points and absolute values, and returns the alerts that it fixes."""
        watched = {metric: points[metric] for metric in self.series if metric in points}
        improved = [metric for metric, point in watched.items() if self._add(metric, point)]
        self.has_improved = bool(improved)
        if not self.alerts:
            return []
        fixed = [
            replace(alert, state=State.FIXED, updated_at=point.commit)
            for alert in self.alerts.values()
            if alert.state is State.OPEN and self._is_gone(alert, alert.metric in watched, values)
            for point in list(points.values())[:1]
        ]
        self.remember(fixed)
        return fixed

    def replay(self, commits: Iterable[Mapping[str, Point]]) -> Iterator[tuple[Alert, bool]]:
        """Takes each suspect as confirmed. Yields each new or changed alert, and if it is new."""
        for points in commits:
            for fixed in self.add(points):
                yield fixed, False
            for suspect in self.suspects():
                known = len(self.alerts)
                alert = self.confirm(replace(suspect, state=State.OPEN))
                yield alert, len(self.alerts) > known

    def suspects(self) -> list[Alert]:
        """What the newest commit shows, unless a rerun has dealt with it."""
        found = {m: self._suspect(m, rise) for m, s in self.series.items() if (rise := s.rise())}
        found = {m: a for m, a in found.items() if self._passes_floor(m, math.log1p(a.change))}
        for metric in found.keys() & {"mean", "first_run"} if "latency" in found else ():
            series = self.series[metric]
            least = found[metric].change - (series.margin or series.rules.sigmas * series.noise)
            is_echo = mean_echoes_median(least, found["latency"].change, series.rules.threshold)
            if is_echo and (metric == "mean" or series.rules.floor):
                del found[metric]
        return [alert for alert in found.values() if not self.is_dealt_with(alert)] if found else []

    def confirm(self, alert: Alert) -> Alert:
        """Begins a new level. Returns the alert, or the earlier one that it continues."""
        earlier = next((each for each in self.alerts.values() if self._goes_on(each, alert)), None)
        self.restart(alert)
        if earlier:
            total = math.expm1(alert.level + math.log1p(alert.change) - earlier.level)
            alert = replace(
                earlier,
                last_slow=alert.last_slow,
                updated_at=alert.updated_at,
                change=round(total, DIGITS),
                shape=Shape.GRADUAL,
            )
        self.remember([alert])
        return alert

    def restart(self, alert: Alert) -> None:
        for series in self.series.values():
            start = series.index(alert.last_slow)
            start = len(series.values) - 1 if start is None else start
            good = series.index(alert.last_good)
            series.restart(start, start if good is None else min(good + 1, start))

    def remember(self, alerts: Iterable[Alert]) -> None:
        self.alerts |= {alert.key: alert for alert in alerts}

    def is_dealt_with(self, suspect: Alert) -> bool:
        """Whether reruns have covered its commits, and it has not grown since."""
        series = self.series.get(suspect.metric)
        start = series.index(suspect.first_slow) if series else None
        if not series or start is None:
            return False
        commits = series.commits[start:]
        reruns = [
            alert.state
            for alert in self.alerts.values()
            if alert.metric == suspect.metric
            and alert.raised_at in commits
            and suspect.change < alert.change + series.rules.threshold / 2
        ]
        return State.CLEARED in reruns or reruns.count(State.UNDECIDED) >= MOST_RERUNS

    def step(
        self, metric: str, good: str, slow: str, now: str, change: float, level: float
    ) -> Alert:
        """A suspect, raised at the commit `now`."""
        commits, size = (good, slow, slow, now, now), round(change, DIGITS)
        return Alert(
            self.benchmark, metric, *commits, size, Shape.STEP, State.SUSPECT, self.segment, level
        )

    def _add(self, metric: str, point: Point) -> bool:
        """Whether it shows an improvement. One under the floor must not move the control."""
        series = self.series[metric]
        if not series.rules.floor:
            return series.add(point)
        amount = math.exp(point.value) if point.margin is None else point.amount
        self._amounts[metric] = amount or self._amounts.get(metric, 0.0)
        usual = median(series.values or [point.value])
        return series.add(point) and self._passes_floor(metric, point.value - usual)

    def _passes_floor(self, metric: str, step: float) -> bool:
        """Of a step to the newest value, as a log."""
        moved = self._amounts.get(metric, 0.0) * math.expm1(min(-step, LARGEST_LOG))
        return abs(moved) >= self.series[metric].rules.floor

    def _suspect(self, metric: str, rise: Rise) -> Alert:
        series = self.series[metric]
        if floor := series.rules.floor:  # the noise of a short time is large as a share only
            now = self._amounts.get(metric, 0.0)
            levels = (rise.usual, *series.values[rise.start :])
            usual, *amounts = (
                now * math.exp(min(v - series.values[-1], LARGEST_LOG)) for v in levels
            )
            late = next((i for i, amount in enumerate(amounts) if amount - usual > floor / 4), 0)
            is_gradual = rise.gradual and amounts[late] - usual < floor
            rise = replace(rise, start=rise.start + late, gradual=is_gradual)
        good, first, newest = (series.commits[i] for i in (rise.start - 1, rise.start, -1))
        change, level = math.expm1(min(rise.size, LARGEST_LOG)), round(rise.usual, DIGITS)
        step = self.step(metric, good, first, newest, change, level)
        return replace(step, last_slow=newest, shape=Shape.GRADUAL) if rise.gradual else step

    def _is_gone(self, alert: Alert, is_watched: bool, values: Mapping[str, float]) -> bool:
        if alert.limit is not None:
            value = values.get(alert.metric) if alert.metric in METRICS else None
            if value is None or METRICS[alert.metric].breaks(value, alert.limit):
                return False
        if not is_watched:
            return alert.limit is not None
        series, size = self.series[alert.metric], math.log1p(alert.change)
        left = series.values[-1] - alert.level
        if (
            series.rules.floor
            and left < size / 2
            and not self._passes_floor(alert.metric, max(left, 0))
        ):
            return True
        near, halfway = max(series.rules.threshold, SWAY * size), size / 2
        is_back = series.values[-1] < alert.level + min(near, halfway)
        sure = max(near, halfway) if series.is_paired else near
        return is_back and series.is_below(alert.level + sure)

    def _goes_on(self, earlier: Alert, alert: Alert) -> bool:
        """Whether both are stretches of one drift."""
        series = self.series.get(alert.metric)
        if not series or earlier.metric != alert.metric or earlier.state is not State.OPEN:
            return False
        end, good = series.index(earlier.last_slow), series.index(alert.last_good)
        if end is None or (good or end) - end > series.rules.least_history:
            return False
        # Without reruns, noise can make a stretch of a ramp look like a small step.
        rules = series.rules
        blurred = (
            0 if series.is_paired else min(3 * rules.threshold, 2 * rules.sigmas * series.noise)
        )
        if earlier.shape is Shape.GRADUAL and not series.is_paired:
            blurred = max(blurred, 1.5 * rules.threshold)  # the end of a ramp is too short to tell
        return all(
            each.shape is Shape.GRADUAL or each.change < blurred for each in (earlier, alert)
        )
