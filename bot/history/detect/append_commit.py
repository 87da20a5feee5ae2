"""From a commit's results to what is stored, and to the suspects that they raise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.history.detect.detector import DIGITS, Detector
from bot.history.detect.stored_series import CommitRuns, StoredSeries
from bot.results.findings import Finding, Verdict, worst_of_each_case
from bot.results.records import Alert, State, StoredCase
from bot.stats.series import Point

MOST_CARRIED = 20
"""Open alerts of one case that each record repeats, so that a late fix still finds them."""
ALMOST_NOTHING = -0.9999


def summarize(
    findings: Sequence[Finding], values: dict[str, float], control: str | None, runtime: str
) -> StoredCase:
    worst = worst_of_each_case(list(findings))
    changes = {
        f.metric: rounded(f.change, *f.interval)
        for f in findings
        if f.gated and f.change is not None and f.interval
    }
    return StoredCase(
        worst[0].verdict if worst else Verdict.ADDED,
        control,
        runtime,
        {metric: float(f"{value:.{DIGITS}g}") for metric, value in values.items()},
        changes,
    )


def rounded(change: float, low: float, high: float) -> tuple[float, float, float]:
    change, low, high = (
        round(min(max(n, ALMOST_NOTHING), 1e9), DIGITS) for n in (change, low, high)
    )
    return change, low, high


@dataclass
class SeriesHead:
    """One case's series as the commit that is being recorded joins it."""

    commit: str
    detector: Detector
    stored: StoredSeries
    nearest: str | None
    """The last commit that was measured, or else the parent."""

    def placed(self, run: StoredCase) -> StoredCase:
        """With its control's level. Where that is unknown, the series goes on as it stood."""
        known = self.stored.levels.get(run.control or "", {}) if run.changes else {}
        levels = {
            m: round((self._latest | known).get(m, 0.0), DIGITS) for m in self.detector.series
        }
        return replace(run, control=run.control if run.changes else None, control_levels=levels)

    def join(self, run: StoredCase) -> None:
        if not self.stored.entries and self.nearest:
            levels = dict.fromkeys(self.detector.series, 0.0) | self._latest
            self.detector.add({m: Point(self.nearest, level, 0.0) for m, level in levels.items()})
        self.stored.shifts = {}  # `placed` has used the levels as they are now
        self.detector.add(self.stored.place(CommitRuns(self.commit, [run])), run.values)

    def suspects(self, run: StoredCase, findings: Sequence[Finding]) -> list[Alert]:
        if found := self.detector.suspects():
            return found
        if run.verdict is Verdict.FAILED and not run.changes and self.nearest:
            # The head takes over as the control, so what lies before it is checked now or never.
            return [self._suspect(next(iter(self.detector.series), "latency"), self.nearest, 0.0)]
        alerts = [finding for finding in findings if finding.is_alert]
        start = run.control if self.stored.entries else self.nearest
        return [self._suspect(f.metric, start, f.change or 0.0) for f in alerts[:1] if start]

    def corrected(self, run: StoredCase, suspect: Alert, rerun: Finding) -> StoredCase:
        """A suspect's own measurement was picked for being high. The rerun's was not."""
        metric = rerun.metric
        if rerun.change is None or not rerun.interval or metric not in run.control_levels:
            return run
        level = self.stored.levels.get(suspect.last_good, {}).get(metric, suspect.level)
        shift = math.exp(level - run.control_levels[metric])
        change = rounded(*((1 + n) * shift - 1 for n in (rerun.change, *rerun.interval)))
        return replace(run, changes=run.changes | {metric: change}) if run.changes else run

    def moves_control(self, run: StoredCase, standing: str | None) -> bool:
        """Before any rerun. A confirmed slowdown moves it too."""
        is_new = not self.stored.entries and run.control != self.nearest
        has_changed = run.verdict in (Verdict.FASTER, Verdict.FAILED) or self.detector.has_improved
        return is_new or has_changed or run.control is None or run.control != standing

    def alerts(self) -> list[Alert]:
        """Those that the record holds, without the new suspects."""
        alerts = [
            replace(a, benchmark=self.detector.benchmark) for a in self.detector.alerts.values()
        ]
        carried = [a for a in alerts if a.state is State.OPEN and a.updated_at != self.commit]
        brief = [replace(alert, cause="", operators=()) for alert in carried[-MOST_CARRIED:]]
        unreported_fixes = {alert.key for alert in self.detector.unreported_fixes}
        return brief + [
            a for a in alerts if a.updated_at == self.commit or a.key in unreported_fixes
        ]

    @property
    def _latest(self) -> dict[str, float]:
        last = self.stored.entries[-1].commit if self.stored.entries else self.nearest
        return self.stored.levels.get(last or "", {})

    def _suspect(self, metric: str, last_good: str, change: float) -> Alert:
        level = self.stored.levels.get(last_good, {}).get(metric, 0.0)
        return self.detector.step(metric, last_good, self.commit, self.commit, change, level)
