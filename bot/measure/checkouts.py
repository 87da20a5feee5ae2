"""Each side's files, in scratch folders beside the user's checkout."""

import hashlib
import os
import posixpath
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot import git
from bot.errors import GitError

FILE, SUBMODULE = ("100644", "100755"), "160000"
# A file that LFS cannot supply stays a pointer, and fails only the benchmark that needs it.
LFS_VARIABLES = {"GIT_LFS_SKIP_SMUDGE": "0", "GIT_LFS_SKIP_DOWNLOAD_ERRORS": "1"}
LFS_FILTER = ("filter.lfs.process", "git-lfs filter-process")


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

    def ancestry(self, commit: str, count: int) -> list[str]:
        """Up to `count` commits along first parents, newest first."""
        commits = self.repo.run("rev-list", "--first-parent", f"-{count}", commit).split()
        if len(commits) < count and self.repo.parents(commits[-1]):
            self.repo.fetch(commit, depth=count)
            commits = self.repo.run("rev-list", "--first-parent", f"-{count}", commit).split()
        return commits

    def modes(self, commit: str, *arguments: str) -> dict[str, tuple[str, str]]:
        """The mode and object of each path that `ls-tree` lists."""
        entries = (
            entry.split("\t", 1) for entry in self.repo.entries("ls-tree", commit, *arguments)
        )
        return {path: (about.split()[0], about.split()[2]) for about, path in entries}

    def write(self, commit: str, folder: Path, paths: Sequence[str] | None = None) -> None:
        """Check out the given files, or everything with its submodules."""
        tree = git.Repo(folder, self.repo.settings)
        if not folder.exists():
            self.require(commit)
            self.repo.run(
                "worktree", "add", "-qf", "--detach", "--no-checkout", str(folder), commit
            )
            tree.run("read-tree", "HEAD")
        chosen = ["--all"] if paths is None else ["-z", "--stdin"]
        tree.run("checkout-index", "-qfu", *chosen, stdin="\0".join(paths or ()), **LFS_VARIABLES)
        if paths is None and (folder / ".gitmodules").exists():
            self._write_submodules(commit, folder)

    def _write_submodules(self, commit: str, folder: Path) -> None:
        listing = self.repo.entries("config", "--file", str(folder / ".gitmodules"), "--list")
        settings = {key: value for key, _, value in (item.partition("\n") for item in listing)}
        entries = self.modes(commit, "-r")
        for key, path in settings.items():
            mode, pinned = entries.get(path, ("", ""))
            section = key.removesuffix("path")
            if section != key and mode == SUBMODULE and settings.get(f"{section}update") != "none":
                (folder / path).rmdir()
                try:
                    self._submodule(path, settings.get(f"{section}url", "")).write(
                        pinned, folder / path
                    )
                except GitError as error:
                    raise GitError(f"Cannot check out the submodule {path}. {error}") from None

    def _submodule(self, path: str, url: str) -> "Mirror":
        folder, source = self.repo.path / "submodules" / _digest(path + url), self.source / path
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


@dataclass
class Commit:
    """A side that is a commit."""

    mirror: Mirror
    label: str
    folder: Path
    _places: dict[str, Path] = field(default_factory=dict)

    def read(self, path: str) -> str | None:
        return self.mirror.repo.read(self.label, path)

    def provide(self, paths: Sequence[str]) -> dict[str, Path]:
        """Where each path is on disk. Only those files are written, as repositories can be huge."""
        if new := [path for path in dict.fromkeys(paths) if path not in self._places]:
            inside = [path for path in new if not path.startswith(("/", "../"))]
            modes = self.mirror.modes(self.label, "--", *inside) if inside else {}
            plain = [path for path in modes if modes[path][0] in FILE]
            root = self.folder / "files"
            if missing := [path for path in plain if not (root / path).exists()]:
                self.mirror.write(self.label, root, missing)
            # A link, or a path through a link or submodule, needs the rest of the tree.
            whole = self.whole("") if set(inside) - set(plain) else root
            self._places |= {path: (root if path in plain else whole) / path for path in new}
        return {path: self._places[path] for path in paths}

    def whole(self, purpose: str) -> Path:
        """A full checkout. Each purpose has its own, so that two builds cannot mix their files."""
        root = self.folder / _digest(purpose)
        if not (done := root.with_suffix(".done")).exists():
            shutil.rmtree(root, ignore_errors=True)
            self.mirror.write(self.label, root)
            done.touch()
        return root


@dataclass
class WorkingTree:
    """A side that is the user's files as they stand."""

    repo: git.Repo
    last_commit: Commit | None
    label: str = "working tree"

    def read(self, path: str) -> str | None:
        file = self.repo.path / path
        return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else None

    def provide(self, paths: Sequence[str]) -> dict[str, Path]:
        return {path: self.repo.path / path for path in paths}

    def changed_since(self, commit: str) -> list[str]:
        untracked = self.repo.entries("ls-files", "--others", "--exclude-standard")
        return [*self.repo.entries("diff-index", "--name-only", commit, "--"), *untracked]

    def whole(self, purpose: str) -> Path:
        """A copy, so that a build leaves the user's files alone."""
        if not self.last_commit:
            raise GitError(
                "`setup` runs in a copy of the last commit, and there is none. Commit first."
            )
        root = self.last_commit.whole(purpose)
        for path in self.changed_since(self.last_commit.label):
            _replace(root / path, self.repo.path / path)
        return root


Side = Commit | WorkingTree


def changed_paths(base: Commit, head: Side) -> list[str]:
    if isinstance(head, WorkingTree):
        return head.changed_since(base.label)
    return base.mirror.repo.entries("diff-tree", "-r", "--name-only", base.label, head.label)


def _replace(copy: Path, original: Path) -> None:
    if copy.is_dir() and not copy.is_symlink():
        shutil.rmtree(copy)
    elif os.path.lexists(copy):
        copy.unlink()
    if original.is_dir() and not original.is_symlink():
        shutil.copytree(original, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    elif os.path.lexists(original):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(original, copy, follow_symlinks=False)


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
