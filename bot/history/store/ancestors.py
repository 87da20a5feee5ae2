"""A commit's first-parent ancestors, and what the data branch has of them."""

import contextlib
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from bot import git
from bot.errors import UsageError
from bot.history.store.branch import DataBranch
from bot.history.store.record_file import RecordFile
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
) -> Iterator[list[RecordFile]]:
    """Those of each measured commit of `line`. It fetches about as many as `expected` at first."""
    start, size = 0, expected + expected // 4
    while start < len(line):
        files = (file for file in branch.read(line[start : start + size]) if file.config == config)
        for _, runs in itertools.groupby(files, key=lambda file: file.commit):
            yield list(runs)
        start, size = start + size, size * 6


class FullHistory:
    """The data branch with all of HEAD's first parents."""

    def __init__(self, repo: git.Repo, scratch: Path, credentials: git.Settings) -> None:
        if not repo.find_commit("HEAD"):
            raise UsageError("This branch has no commit yet, and so no history. Commit first.")
        self._repo, self._folder = repo, scratch / "line"
        self.branch = DataBranch(repo, scratch / "data", credentials)
        self.line = first_parents(repo, self._folder, credentials, "HEAD", ALL)[::-1]
        """Oldest first."""

    def files(self) -> Iterator[RecordFile]:
        self.branch.fetch(whole=True)
        return self.branch.read(self.line)

    def commits(self) -> list[tuple[str, int, str]]:
        """The hash, time and subject of each."""
        about, asked = dict.fromkeys(self.line, (0, "")), "\n".join(self.line).encode()
        options = "--no-walk", "--ignore-missing", "--no-show-signature", "--format=%H %ct %s"
        fetched = [git.create(self._folder, [])] if self._folder.exists() else []
        for repo in [self._repo, *fetched]:
            listed = repo.pipe("log", "-z", *options, "--stdin", stdin=asked)
            for row in listed.decode(errors="replace").split("\0")[:-1]:
                commit, time, subject = row.split(" ", 2)
                about[commit] = int(time or 0), subject
        return [(commit, *about[commit]) for commit in self.line]


@contextlib.contextmanager
def open_history(repo: git.Repo, credentials: git.Settings = ()) -> Iterator[FullHistory]:
    with tempfile.TemporaryDirectory(prefix="laggard-") as scratch:
        yield FullHistory(repo, Path(scratch), credentials)
