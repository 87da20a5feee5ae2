"""The alerts of a whole history, as if each rerun had confirmed its suspect."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import fmean

from bot.analysis.series import Point
from bot.analysis.watch import Watch
from bot.model.history import Alert, State
from bot.model.metrics import METRICS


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
    seen = set()
    for commit, own in itertools.groupby(results, key=lambda result: result[0]):
        if commit not in seen:
            seen.add(commit)
            logs: dict[str, list[float]] = {}
            for _, metric, value in own:
                sign = -1 if METRICS[metric].higher_is_better else 1
                logs.setdefault(metric, []).append(sign * math.log(value))
            yield {metric: Point(commit, fmean(values)) for metric, values in logs.items()}
