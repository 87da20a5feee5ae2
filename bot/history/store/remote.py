"""The remote, from which only the objects that are asked for are fetched."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from bot import git
from bot.errors import GitError

IDENTITY = [("user.name", "Laggard"), ("user.email", "laggard@localhost")]
# Only while fetching. Other commands would fetch each missing object, one request at a time.
PARTIAL = [("remote.origin.promisor", "true"), ("remote.origin.partialclonefilter", "tree:0")]
ALLOW_FILTERS = "git -c uploadpack.allowFilter=true upload-pack"


class Remote:
    """A repository with no remote stands in for its own."""

    def __init__(self, source: git.Repo, folder: Path, credentials: git.Settings = ()) -> None:
        scratch = source.beside(folder, credentials)
        settings = [item for item in scratch.settings if item[0] not in dict(PARTIAL)]
        if not (url := dict(settings).get("remote.origin.url")):
            settings.append(("remote.origin.url", url := str(source.path)))
        if url.startswith(("/", "file://")):
            settings.append(("remote.origin.uploadpack", ALLOW_FILTERS))
        self.repo = git.Repo(folder, [*settings, *IDENTITY, ("fetch.negotiationAlgorithm", "noop")])

    def fetch(self, wanted: Iterable[str], depth: int | None = None, whole: bool = False) -> None:
        """Unless `whole`, nothing that the objects point to comes with them."""
        options = ["--no-filter" if whole else "--filter=tree:0", "--no-tags", "--stdin"]
        options += [f"--depth={depth}"] if depth else []
        partial = git.Repo(self.repo.path, [*self.repo.settings, *PARTIAL])
        partial.run("fetch", "-q", *options, "origin", stdin="\n".join(wanted))

    def read(self, names: Sequence[str], whole: bool = False) -> list[bytes]:
        """The contents of objects. Asks the remote only if some are not here."""
        found = self._contents(names)
        if missing := [name for name in names if name not in found]:
            self.fetch(missing, whole=whole)
            found |= self._contents(missing)
        if not found.keys() >= set(names):
            raise GitError("The remote did not send what was asked for. Run this again.")
        return [found[name] for name in names]

    def first_parents(self, commit: str, count: int) -> list[str]:
        """Up to `count` commits, newest first."""
        if not self._contents([commit]):
            self.fetch([commit], depth=count)
        return self.repo.run("rev-list", "--first-parent", f"-{count}", commit).split()

    def _contents(self, names: Sequence[str]) -> dict[str, bytes]:
        if not names:
            return {}
        output = self.repo.pipe("cat-file", "--batch", "--buffer", stdin="\n".join(names).encode())
        header, found, position = re.compile(rb"(\w+) \w+(?: (\d+))?\n"), {}, 0
        while entry := header.match(output, position):
            position = entry.end()
            if entry[2]:
                found[entry[1].decode()] = output[position : position + int(entry[2])]
                position += int(entry[2]) + 1
        return found
