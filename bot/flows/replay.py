"""What a config would have raised on the stored history, or on another tool's."""

import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot import config, git
from bot.analysis import history
from bot.analysis.replay import replay, unpaired
from bot.analysis.series import Point
from bot.analysis.watch import Watch
from bot.config import naming
from bot.config.values import suggest
from bot.errors import UsageError
from bot.formats.histories import read_history
from bot.model.history import IMPORTED, Alert, Replay
from bot.store import lineage
from bot.store.branch import BRANCH, DataBranch


@dataclass(frozen=True)
class Course:
    """One benchmark in one segment."""

    name: str
    segment: str
    metrics: list[str]
    commits: Iterable[Mapping[str, Point]]


def replay_file(file: Path, config_file: Path | None, only: Sequence[str]) -> Replay:
    rows, notes = read_history(file)
    results = defaultdict(list)
    for row in rows:
        results[row.benchmark].append((row.commit, row.metric, row.value))
    courses = [
        Course(name, "", list({metric: None for _, metric, _ in own}), unpaired(own))
        for name, own in results.items()
    ]
    commits = list(dict.fromkeys(row.commit for row in rows))
    return _replay(courses, commits, _read(config_file, _root()), only, notes)


def replay_branch(config_file: Path | None, only: Sequence[str]) -> Replay:
    repo = git.discover(Path.cwd())
    settings = _read(config_file, repo.path)
    with tempfile.TemporaryDirectory(prefix="laggard-") as scratch:
        branch = DataBranch(repo, Path(scratch, "data"))
        line = lineage.first_parents(repo, Path(scratch, "line"), (), "HEAD", lineage.ALL)
        branch.fetch(whole=True)
        stored = defaultdict(list)
        for sheet in branch.read(line[::-1]):
            stored[sheet.config].append(sheet)
    # A config that is being tried out has no history of its own.
    keys = [config.key(config_file, repo.path), *(stored if len(stored) == 1 else ())]
    keys.append(config.DEFAULT_NAME)
    if not (sheets := next(filter(None, map(stored.get, keys)), None)):
        raise UsageError(
            f"{BRANCH} has no results of this config for HEAD or its ancestors. "
            "Run `laggard record` or `laggard import` first, or name a CSV file."
        )
    tracks = history.tracks((sheet.record() for sheet in sheets), config.expand(settings))
    commits = list(dict.fromkeys(sheet.commit for sheet in sheets))
    return _replay(list(_courses(tracks)), commits, settings, only, branch.notes)


def _courses(tracks: Mapping[str, Mapping[str, history.Track]]) -> Iterator[Course]:
    for name, segments in tracks.items():
        for segment, track in segments.items():
            runs = [(entry.commit, run) for entry in track.entries for run in entry.runs]
            if segment == IMPORTED:
                results = [(commit, *item) for commit, run in runs for item in run.values.items()]
                metrics, points = [metric for _, metric, _ in results], unpaired(results)
            else:
                metrics = [metric for _, run in runs for metric in run.control_levels]
                points = (each for _, each in track.points())
            yield Course(name, segment, list(dict.fromkeys(metrics)), points)


def _replay(
    courses: list[Course],
    commits: list[str],
    settings: config.Config,
    only: Sequence[str],
    notes: list[str],
) -> Replay:
    names, settled = {course.name for course in courses}, settings.settled()
    owners = naming.owners(names, config.expand(settings))
    own = {name: owners[name].own.name if name in owners else name for name in names}
    for name in set(only) - names - set(own.values()):
        raise UsageError(f"The history has no benchmark {name!r}; {suggest(name, sorted(names))}")
    courses = [c for c in courses if not only or c.name in only or own[c.name] in only]
    events: list[tuple[Alert, bool]] = []
    for course in courses:
        gate = settled.get(own[course.name], settings.defaults)
        rules = history.rules(gate, course.metrics, settings.history)
        events += replay(Watch(course.name, course.segment, rules), course.commits)
    order = {commit: index for index, commit in enumerate(commits)}
    events.sort(key=lambda event: order[event[0].updated_at])
    alerts, updates = ([alert for alert, new in events if new is n] for n in (True, False))
    return Replay(alerts, updates, len(commits), len({course.name for course in courses}), notes)


def _root() -> Path:
    with contextlib.suppress(UsageError):
        return git.discover(Path.cwd()).path
    return Path.cwd()


def _read(file: Path | None, root: Path) -> config.Config:
    if file is None and not (root / config.DEFAULT_NAME).exists():
        return config.Config.model_construct()
    return config.read(file or root / config.DEFAULT_NAME, needs_benchmark=False)
