"""One metric of one case over commits, cut into levels."""

from collections import deque
from dataclasses import dataclass
from statistics import median

from bot.stats.steps import Rise, Rules, find_rise, is_habit, noise

RECENT = 3
SHORTEST_FALL = 5
"""An improvement is not urgent, and one that is believed too soon makes its end a slowdown."""


@dataclass(slots=True)  # not frozen: a replay makes millions, and that takes three times as long
class Point:
    commit: str
    value: float
    """A log, higher for worse."""
    margin: float | None = None
    """Half its 95% interval, if it was measured in pairs."""
    amount: float | None = None
    """What was measured, in the metric's unit."""


class Series:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.commits: list[str] = []
        self.values: list[float] = []
        """Those of the present level."""
        self.margin: float | None = None
        """The newest point's."""
        self._past: list[float] = []
        self._trail: deque[float] = deque(maxlen=2 * rules.window)
        self._former: tuple[list[str], list[float], list[float]] | None = None

    @property
    def is_paired(self) -> bool:
        return self.margin is not None

    @property
    def noise(self) -> float:
        return noise(self._past, self.values)

    def add(self, point: Point) -> bool:
        """Whether it shows an improvement, which begins a new level."""
        self.commits.append(point.commit)
        self.values.append(point.value)
        self._trail.append(point.value)
        self.margin = point.margin
        keep = self.rules.least_history
        if len(self.values) > self.rules.window + keep:
            del self.commits[keep], self.values[keep]  # the beginning stays, to show slow drift
        if self._former and self._is_back(self._former[1]):
            # A short spell was no level. As part of the old one, it tells what noise can do.
            commits, values, self._past = self._former
            self.commits, self.values = commits + self.commits, values + self.values
            self._former = None
        if fall := self._fall():
            self.restart(len(self.values) - 1 if fall.gradual else fall.start, fall.start)
        return fall is not None

    def rise(self) -> Rise | None:
        return self._news(find_rise(self.values, self._past, self.rules, self.margin), 1)

    def restart(self, start: int, end_of_old: int) -> None:
        """The points between the two are a ramp, and belong to neither level."""
        if old := self.values[:end_of_old]:
            self._former = self.commits[:start], self.values[:start], self._past
            usual = median(old)
            self._past = (self._past + [value - usual for value in old])[-self.rules.window :]
        self.commits, self.values = self.commits[start:], self.values[start:]

    def is_below(self, bar: float) -> bool:
        """Whether that can be trusted of the newest commit."""
        if self.margin is not None:
            return self.values[-1] + self.margin < bar
        return len(self.values) > 1 and max(self.values[-RECENT:]) < bar

    def index(self, commit: str) -> int | None:
        return self.commits.index(commit) if commit in self.commits else None

    def _fall(self) -> Rise | None:
        if max(self.values) - self.values[-1] <= self.rules.threshold:
            return None
        count = 1 if self.is_paired else SHORTEST_FALL
        earlier, recent = self.values[:-count], median(self.values[-count:])
        if not earlier or recent > max(median(earlier), earlier[0]) - self.rules.threshold / 2:
            return None
        values = [-value for value in self.values]
        values[-1] -= self.margin or 0.0
        fall = find_rise(values, [-value for value in self._past], self.rules, self.margin)
        is_exact = not any(self._past) and len(set(self.values[:-1])) == 1
        is_long = fall and (is_exact or len(values) - fall.start >= count)
        return self._news(fall, -1) if is_long else None

    def _news(self, rise: Rise | None, sign: int) -> Rise | None:
        if rise is None or self.is_paired:
            return rise
        length = len(self.values) - rise.start
        earlier = [sign * value for value in self._trail][:-length]
        return None if is_habit(rise, length, earlier) else rise

    def _is_back(self, former: list[float]) -> bool:
        spell, recent = self.values[:-2], self.values[-2:]
        if self.is_paired or not spell or len(spell) >= min(self.rules.least_history, len(former)):
            return False
        usual = median(former)
        away = spell[0] - usual if len(spell) < RECENT else median(spell) - usual
        return any(self._past) and all(abs(value - usual) < abs(away) / 3 for value in recent)
