"""The remote, from which only the objects that are asked for are fetched."""

import itertools
import json
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from bot import git
from bot.errors import GitError

IDENTITY = [("user.name", "Laggard"), ("user.email", "laggard@localhost")]
# Only while fetching. Other commands would fetch each missing object, one request at a time.
PARTIAL = [("remote.origin.promisor", "true"), ("remote.origin.partialclonefilter", "tree:0")]
ALLOW_FILTERS = "git -c uploadpack.allowFilter=true upload-pack"
FOLDER = b"40000"
SCRATCH_REF = "refs/laggard/new"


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

    def list_files(self, commit: str, folders: Collection[str]) -> dict[str, dict[str, str]]:
        """The object of each file in them and above them. The folders are of one depth.

        One level is fetched at a time, so the other folders of a large tree cost nothing.
        """
        wanted = {up for f in folders for up in itertools.accumulate(f.split("/"), posixpath.join)}
        entry = re.compile(rb"(\d+) ([^\0]*)\0(.{%d})" % (len(commit) // 2), re.DOTALL)
        files: dict[str, dict[str, str]] = {}
        level = {"": self.read([commit])[0].split()[1].decode()}
        while level:
            trees = self.read(list(level.values()), whole=next(iter(level)) in folders)
            paths, level = list(level), {}
            for path, tree in zip(paths, trees, strict=True):
                files[path] = {}
                for mode, child, name in entry.findall(tree):
                    if mode != FOLDER:
                        files[path][os.fsdecode(child)] = name.hex()
                    elif (below := posixpath.join(path, os.fsdecode(child))) in wanted:
                        level[below] = name.hex()
        return files

    def commit(self, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
        """A local commit that adds the files. `list_files` must have fetched their folders."""

        def command(words: str, data: bytes) -> bytes:
            return os.fsencode(f"{words}\ndata {len(data)}\n") + data + b"\n"

        author, committer = (
            self.repo.run("var", f"GIT_{w}_IDENT") for w in ("AUTHOR", "COMMITTER")
        )
        header = f"commit {SCRATCH_REF}\nmark :1\nauthor {author}\ncommitter {committer}"
        stream = [command(header, os.fsencode(f"{message}\n"))]
        stream += [f"from {parent}\n".encode()] if parent else []
        for path, content in files.items():
            stream.append(command(f"M 100644 inline {json.dumps(path)}", content))
        stream.append(f"\nget-mark :1\nreset {SCRATCH_REF}\n".encode())  # which leaves no ref
        return self.repo.pipe("fast-import", "--quiet", stdin=b"".join(stream)).decode().strip()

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
