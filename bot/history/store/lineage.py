"""A commit's first-parent ancestors, and what the data branch has of them."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from bot import git
from bot.history.store.branch import DataBranch
from bot.history.store.record_file import Sheet
from bot.history.store.remote import Remote

DEEPEST = 2000
"""How far back `record` looks for measured commits."""
ALL = 2**31 - 2


def first_parents(
    source: git.Repo, folder: Path, credentials: git.Settings, commit: str, count: int = DEEPEST
) -> list[str]:
    """Newest first. What a shallow clone lacks is fetched without its files."""
    line = (source.query("rev-list", "--first-parent", f"-{count}", commit, "--") or "").split()
    if line and (len(line) == count or not source.parents(line[-1])):
        return line
    known, oldest = line[:-1], line[-1] if line else commit
    return known + Remote(source, folder, credentials).first_parents(oldest, count - len(known))


def newest_runs(
    branch: DataBranch, config: str, line: Sequence[str], expected: int
) -> Iterator[list[Sheet]]:
    """Those of each measured commit of `line`. It fetches about as many as `expected` at first."""
    start, size = 0, expected + expected // 4
    while start < len(line):
        sheets = (
            sheet for sheet in branch.read(line[start : start + size]) if sheet.config == config
        )
        for _, runs in itertools.groupby(sheets, key=lambda sheet: sheet.commit):
            yield list(runs)
        start, size = start + size, size * 6


def summaries(source: git.Repo, folder: Path, line: Sequence[str]) -> dict[str, tuple[int, str]]:
    """Each commit's time and subject, after `first_parents` with the same folder."""
    found = {}
    for repo in [source, *[git.create(folder, [])] * folder.exists()] if line else ():
        options = "--no-walk", "--ignore-missing", "--no-show-signature", "--format=%H %ct %s"
        listed = repo.pipe("log", "-z", *options, "--stdin", stdin="\n".join(line).encode())
        for row in listed.decode(errors="replace").split("\0")[:-1]:
            commit, time, subject = row.split(" ", 2)
            found[commit] = int(time or 0), subject
    return found
