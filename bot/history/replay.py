"""What a config would have raised on the stored history, or on another tool's."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from bot import config, git
from bot.config import name_lookup
from bot.config.values import suggest
from bot.errors import UsageError
from bot.formats.histories import read_history
from bot.history.detect import stored_series
from bot.history.detect.detector import Detector
from bot.history.store.ancestors import open_history
from bot.history.store.branch import BRANCH
from bot.results.grouping import grouped
from bot.results.metrics import METRICS
from bot.results.records import IMPORTED, Alert, Replay, StoredCase
from bot.stats.series import Point

NEAR_ZERO = 1e-12


@dataclass(frozen=True)
class Replayed:
    """One benchmark in one segment. Points are made as they are read: all would take gigabytes."""

    name: str
    segment: str
    metrics: Iterable[str]
    points: Iterable[Mapping[str, Point]]


def replay_file(file: Path, config_file: Path | None, only: Sequence[str]) -> Replay:
    rows, notes = read_history(file)
    root = Path.cwd()
    with contextlib.suppress(UsageError):  # a file needs no repository
        root = git.discover(root).path
    commits = list(dict.fromkeys(row.commit for row in rows))
    results = grouped((row.benchmark, (row.commit, row.metric, row.value)) for row in rows)
    series = [
        Replayed(name, "", dict.fromkeys(metric for _, metric, _ in own), _unpaired(own))
        for name, own in results.items()
    ]
    return _replay(series, commits, _read(config_file, root), only, notes)


def replay_branch(config_file: Path | None, only: Sequence[str]) -> Replay:
    from bot.history.store.timelines import timelines  # a CSV need not wait 40 ms for numpy

    repo = git.discover(Path.cwd())
    settings = _read(config_file, repo.path)
    present_name = name_lookup.renaming(config.expand(settings))
    with open_history(repo) as history:
        line = history.line
        found = timelines(history.files(), line, lambda _, name: present_name(name))
    stored = grouped((timeline.config, timeline) for timeline in found)
    # A config that is being tried out has no history of its own.
    keys = [config.key(config_file, repo.path), *(stored if len(stored) == 1 else ())]
    keys.append(config.DEFAULT_NAME)
    if not (own := next(filter(None, map(stored.get, keys)), None)):
        raise UsageError(
            f"{BRANCH} has no results of this config for HEAD or its ancestors. "
            "Run `laggard record` or `laggard import` first, or name a CSV file."
        )
    series = []
    for timeline in own:
        for index, segment in enumerate(timeline.segments):
            part = "value" if segment.key == IMPORTED else "control_level"
            metrics = [metric for metric, columns in timeline.metrics.items() if part in columns]
            points = _points(segment.key, timeline.runs(index, line))
            series.append(Replayed(timeline.name, segment.key, metrics, points))
    measured = sorted({index for timeline in own for index in timeline.places["commit"].tolist()})
    commits = [line[int(index)] for index in measured]
    return _replay(series, commits, settings, only, history.branch.notes)


def _points(segment: str, runs: Iterable[tuple[str, StoredCase]]) -> Iterator[dict[str, Point]]:
    if segment == IMPORTED:
        yield from _unpaired((commit, *item) for commit, run in runs for item in run.values.items())
    else:
        entries = [stored_series.CommitRuns(commit, own) for commit, own in grouped(runs).items()]
        yield from (points for _, points in stored_series.StoredSeries(entries).points())


def _unpaired(results: Iterable[tuple[str, str, float]]) -> Iterator[dict[str, Point]]:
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


def _replay(
    series: list[Replayed],
    commits: list[str],
    settings: config.Config,
    only: Sequence[str],
    notes: list[str],
) -> Replay:
    names, settled = {each.name for each in series}, settings.settled()
    owners = name_lookup.owners(names, config.expand(settings))
    own = {name: owners[name].own.name if name in owners else name for name in names}
    for name in set(only) - names - set(own.values()):
        raise UsageError(f"The history has no benchmark {name!r}; {suggest(name, sorted(names))}")
    series = [c for c in series if not only or c.name in only or own[c.name] in only]
    events: list[tuple[Alert, bool]] = []
    for each in series:
        gate = settled.get(own[each.name], settings.defaults)
        rules = stored_series.rules(gate, each.metrics, settings.history)
        events += Detector(each.name, each.segment, rules).replay(each.points)
    order = {commit: index for index, commit in enumerate(commits)}
    events.sort(key=lambda event: order[event[0].updated_at])
    alerts, updates = ([alert for alert, new in events if new is n] for n in (True, False))
    return Replay(alerts, updates, len(commits), len({each.name for each in series}), notes)


def _read(file: Path | None, root: Path) -> config.Config:
    if file is None and not (root / config.DEFAULT_NAME).exists():
        return config.Config.model_construct()
    return config.read(file or root / config.DEFAULT_NAME, needs_benchmark=False)
