"""The dashboard's files. Its data are scripts, as a page on disk may not fetch anything."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.config.values import SUFFIX
from bot.formats.versioned_json import known_keys
from bot.history.store.timelines import Column, Overview, Timeline
from bot.results.metrics import METRICS
from bot.results.records import Alert

DATA = "laggard-data"
MARK = f"{DATA}/plotly.js"
"""By which an earlier dashboard is known."""
SPARK = 40
PULL_REQUEST = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)$")
Commits = Mapping[str, dict[str, Any]]


def files(overview: Overview) -> Iterator[tuple[str, bytes]]:
    """What the first screen needs is apart from the rest, which loads when a chart is opened."""
    yield MARK, resources.files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    for asset in resources.files("bot.publish.dashboard").joinpath("site").iterdir():
        yield asset.name, asset.read_bytes()
    commits = {commit[0]: _commit(*commit) for commit in overview.commits}
    yield _script("commits", list(commits.values()))
    yield _script("index", _index(overview, commits))
    for number, timeline in enumerate(overview.timelines):
        metrics = {metric: _packed(columns) for metric, columns in timeline.metrics.items()}
        yield _script(str(number), {"places": _packed(timeline.places), "metrics": metrics})


def _index(overview: Overview, commits: Commits) -> dict[str, Any]:
    used = {metric for timeline in overview.timelines for metric in timeline.metrics}
    used |= {alert.metric for timeline in overview.timelines for alert in timeline.alerts}
    return {
        "address": overview.address,
        "newest": commits[overview.commits[-1][0]],
        "notes": overview.notes,
        "metrics": {
            name: asdict(METRICS[name]) for name in [*METRICS, *sorted(used)] if name in used
        },
        "benchmarks": [_benchmark(timeline, commits) for timeline in overview.timelines],
    }


def _benchmark(timeline: Timeline, commits: Commits) -> dict[str, Any]:
    runners = [segment.runner for segment in timeline.segments]
    return {
        "config": timeline.config,
        "name": timeline.name,
        "provider": timeline.provider.removesuffix(SUFFIX),
        "absence": timeline.absence,
        "runners": runners,
        "recent": [
            [runner, _recents(timeline, runner)] for runner in dict.fromkeys(["", *runners])
        ],
        "alerts": [
            _alert(alert, commits)
            | {"runners": [s.runner for s in timeline.segments if s.key in keys]}
            for alert, keys in timeline.alerts.items()
        ],
    }


def _recents(timeline: Timeline, runner: str) -> dict[str, Any]:
    """For each metric that the runner has measured. No runner stands for all."""
    segments = timeline.places["segment"]
    own = [index for index, each in enumerate(timeline.segments) if runner in ("", each.runner)]
    is_own = np.isin(segments, own)
    return {
        metric: _recent(metric, columns, segments, measured)
        for metric, columns in timeline.metrics.items()
        if "value" in columns and len(measured := np.flatnonzero(is_own & (columns["value"] >= 0)))
    }


def _recent(
    metric: str, columns: Mapping[str, Column], segments: Column, measured: NDArray[np.intp]
) -> dict[str, Any]:
    """The newest value, and the course of its segment."""
    rows = measured[segments[measured] == segments[measured[-1]]][-SPARK:]
    rows = rows[columns["value"][rows] > 0]
    course = np.log(columns["value"][rows].astype(float))
    if "change" in columns and "control_level" in columns:
        paired = columns["control_level"][rows] + np.log1p(np.nan_to_num(columns["change"][rows]))
        sign = -1 if METRICS[metric].higher_is_better else 1
        course = course if np.isnan(paired).any() else sign * paired.astype(float)
    value = float(columns["value"][measured[-1]])
    return {"value": value, "course": np.round(course - course[:1], 3).tolist()}


def _alert(alert: Alert, commits: Commits) -> dict[str, Any]:
    places = ("first_slow", "last_slow", "updated_at")
    named = {place: getattr(alert, place) for place in places}
    return known_keys(alert) | {p: commits.get(c) or _commit(c, 0, "") for p, c in named.items()}


def _commit(commit: str, time: int, subject: str) -> dict[str, Any]:
    found = PULL_REQUEST.search(subject)
    pull = {"pull": found[1] or found[2]} if found else {}
    return {"hash": commit, "time": time, "subject": subject[:200], **pull}


def _packed(columns: Mapping[str, Column]) -> dict[str, str]:
    return {
        name: base64.b64encode(column.astype("<f4").tobytes()).decode()
        for name, column in columns.items()
    }


def _script(name: str, data: object) -> tuple[str, bytes]:
    return f"{DATA}/{name}.js", f'laggard["{name}"] = {json.dumps(data)};\n'.encode()
