"""Commits, LFS files and submodules, fetched and written without touching the user's clone."""

import posixpath
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bot import git
from bot.errors import GitError
from bot.results.short_hash import digest

FILE, SUBMODULE = ("100644", "100755"), "160000"
# A file that LFS cannot supply stays a pointer, and fails only the benchmark that needs it.
LFS_VARIABLES = {"GIT_LFS_SKIP_SMUDGE": "0", "GIT_LFS_SKIP_DOWNLOAD_ERRORS": "1"}
LFS_FILTER = ("filter.lfs.process", "git-lfs filter-process")
# The two sides are written at once, and git refuses two fetches into one repository.
CHANGING = threading.RLock()


@dataclass(frozen=True)
class Mirror:
    """A scratch repository that borrows the user's objects and fetches what they lack."""

    repo: git.Repo
    source: Path
    credentials: git.Settings

    @classmethod
    def of(cls, source: git.Repo, folder: Path, credentials: git.Settings = ()) -> "Mirror":
        lfs = [LFS_FILTER] if shutil.which("git-lfs") else []
        return cls(source.borrow(folder, [*lfs, *credentials]), source.path, credentials)

    def require(self, commit: str) -> None:
        if not self.repo.find_commit(commit):
            self.repo.fetch(commit)

    def modes(self, commit: str, *arguments: str) -> dict[str, tuple[str, str]]:
        """The mode and object of each path that `ls-tree` lists."""
        entries = (
            entry.split("\t", 1) for entry in self.repo.entries("ls-tree", commit, *arguments)
        )
        return {path: (about.split()[0], about.split()[2]) for about, path in entries}

    def write(self, commit: str, folder: Path, paths: Sequence[str] | None = None) -> list[str]:
        """Check out the given files, or everything. Says which submodules could not be had."""
        tree = git.Repo(folder, self.repo.settings)
        with CHANGING:
            if not folder.exists():
                self.require(commit)
                self.repo.run(
                    "worktree", "add", "-qf", "--detach", "--no-checkout", str(folder), commit
                )
                tree.run("read-tree", "HEAD")
        chosen = ["--all"] if paths is None else ["-z", "--stdin"]
        tree.run("checkout-index", "-qfu", *chosen, stdin="\0".join(paths or ()), **LFS_VARIABLES)
        if paths is not None:
            return []
        with CHANGING:
            self._copy_tags()
            return (
                self._write_submodules(commit, folder) if (folder / ".gitmodules").exists() else []
            )

    def _copy_tags(self) -> None:
        """Builds ask `git describe` for their version."""
        if (self.source / ".git").exists():
            tags = git.Repo(self.source).run(
                "for-each-ref", "--format=update %(refname) %(objectname)", "refs/tags"
            )
            self.repo.run("update-ref", "--stdin", stdin=tags and tags + "\n")

    def _write_submodules(self, commit: str, folder: Path) -> list[str]:
        failures = []
        listing = self.repo.entries("config", "--file", str(folder / ".gitmodules"), "--list")
        settings = {key: value for key, _, value in (item.partition("\n") for item in listing)}
        entries = self.modes(commit, "-r")
        for key, path in settings.items():
            mode, pinned = entries.get(path, ("", ""))
            section = key.removesuffix("path")
            if section != key and mode == SUBMODULE and settings.get(f"{section}update") != "none":
                (folder / path).rmdir()
                try:
                    submodule = self._submodule(path, settings.get(f"{section}url", ""))
                    failures += submodule.write(pinned, folder / path)
                except GitError as error:  # perhaps no benchmark needs it
                    failures.append(f"The submodule {path} is missing. {error}")
        return failures

    def _submodule(self, path: str, url: str) -> "Mirror":
        folder, source = self.repo.path / "submodules" / digest(path + url), self.source / path
        if (source / ".git").exists():
            return Mirror.of(git.Repo(source), folder, self.credentials)
        if url.startswith(("./", "../")):
            host, colon, parent = (self.repo.remote_url() or str(self.source)).rpartition(":")
            url = host + colon + posixpath.normpath(f"{parent}/{url}")
        inherited = [item for item in self.repo.settings if not item[0].startswith("remote.")]
        # The address comes from the commit, so git must not trust it as if the user had typed it.
        trust = self.repo.query("config", "protocol.file.allow") == "always"
        settings = [
            ("remote.origin.url", url),
            ("protocol.file.allow", "always" if trust else "never"),
        ]
        return Mirror(git.create(folder, [*inherited, *settings]), source, self.credentials)
