"""The alerts of a whole history, as if each rerun had confirmed its suspect."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import fmean

from bot.history.detect.detector import Watch
from bot.results.metrics import METRICS
from bot.results.records import Alert, State
from bot.stats.series import Point

NEAR_ZERO = 1e-12


def replay(watch: Watch, commits: Iterable[Mapping[str, Point]]) -> Iterator[tuple[Alert, bool]]:
    """Each alert when it is raised or changes, and whether it is new."""
    for points in commits:
        for fixed in watch.add(points):
            yield fixed, False
        for suspect in watch.suspects():
            known = len(watch.alerts)
            alert = watch.confirm(replace(suspect, state=State.OPEN))
            yield alert, len(watch.alerts) > known


def unpaired(results: Iterable[tuple[str, str, float]]) -> Iterator[dict[str, Point]]:
    """From each commit, metric and value. A commit that was run again still counts once."""
    commits: dict[str, dict[str, list[float]]] = {}
    latest: dict[str, str] = {}
    for commit, metric, value in results:
        logs = commits.setdefault(commit, {})
        # A run that comes after other commits' must not change what they have raised.
        if metric in METRICS and (metric not in logs or latest[metric] == commit):
            sign = -1 if METRICS[metric].higher_is_better else 1
            logs.setdefault(metric, []).append(sign * math.log(value or NEAR_ZERO))
            latest[metric] = commit
    for commit, logs in commits.items():
        yield {metric: Point(commit, fmean(values)) for metric, values in logs.items()}
