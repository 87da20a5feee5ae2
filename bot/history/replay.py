"""What a config would have raised on the stored history, or on another tool's."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bot import config, git
from bot.config import naming
from bot.config.values import suggest
from bot.errors import UsageError
from bot.formats.histories import read_history
from bot.history.detect import tracks
from bot.history.detect.detector import Watch
from bot.history.detect.replay import replay
from bot.history.replay_series import Course, of_rows, of_timeline
from bot.history.store.archive import open_archive
from bot.history.store.branch import BRANCH
from bot.results.records import Alert, Replay


def replay_file(file: Path, config_file: Path | None, only: Sequence[str]) -> Replay:
    rows, notes = read_history(file)
    commits = list(dict.fromkeys(row.commit for row in rows))
    return _replay(of_rows(rows), commits, _read(config_file, _root()), only, notes)


def replay_branch(config_file: Path | None, only: Sequence[str]) -> Replay:
    from bot.history.store.timelines import timelines  # a CSV file need not wait for numpy

    repo = git.discover(Path.cwd())
    settings = _read(config_file, repo.path)
    present_name, stored = naming.renaming(config.expand(settings)), defaultdict(list)
    with open_archive(repo) as archive:
        line = archive.line
        for timeline in timelines(archive.sheets(), line, lambda _, name: present_name(name)):
            stored[timeline.config].append(timeline)
    # A config that is being tried out has no history of its own.
    keys = [config.key(config_file, repo.path), *(stored if len(stored) == 1 else ())]
    keys.append(config.DEFAULT_NAME)
    if not (own := next(filter(None, map(stored.get, keys)), None)):
        raise UsageError(
            f"{BRANCH} has no results of this config for HEAD or its ancestors. "
            "Run `laggard record` or `laggard import` first, or name a CSV file."
        )
    courses = [course for timeline in own for course in of_timeline(timeline, line)]
    measured = sorted({index for timeline in own for index in timeline.places["commit"].tolist()})
    commits = [line[int(index)] for index in measured]
    return _replay(courses, commits, settings, only, archive.branch.notes)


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
        rules = tracks.rules(gate, course.metrics, settings.history)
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
