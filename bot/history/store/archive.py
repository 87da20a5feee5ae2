"""The data branch with all of HEAD's first parents, for the commands that span the history."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bot import git
from bot.errors import UsageError
from bot.history.store import lineage
from bot.history.store.branch import DataBranch
from bot.history.store.record_file import Sheet


class Archive:
    def __init__(self, repo: git.Repo, scratch: Path, credentials: git.Settings) -> None:
        if not repo.find_commit("HEAD"):
            raise UsageError("This branch has no commit yet, and so no history. Commit first.")
        self._repo, self._folder = repo, scratch / "line"
        self.branch = DataBranch(repo, scratch / "data", credentials)
        newest_first = lineage.first_parents(repo, self._folder, credentials, "HEAD", lineage.ALL)
        self.line = newest_first[::-1]
        """Oldest first."""

    def sheets(self) -> Iterator[Sheet]:
        self.branch.fetch(whole=True)
        return self.branch.read(self.line)

    def commits(self) -> list[tuple[str, int, str]]:
        """The hash, time and subject of each."""
        about = lineage.summaries(self._repo, self._folder, self.line)
        return [(commit, *about.get(commit, (0, ""))) for commit in self.line]


@contextlib.contextmanager
def open_archive(repo: git.Repo, credentials: git.Settings = ()) -> Iterator[Archive]:
    with tempfile.TemporaryDirectory(prefix="laggard-") as scratch:
        yield Archive(repo, Path(scratch), credentials)
