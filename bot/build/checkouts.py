"""Each side's files, in scratch folders beside the user's checkout."""

import functools
import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot import git
from bot.build.mirror import FILE, Mirror
from bot.errors import GitError
from bot.results.short_hash import digest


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
            self._write(root, plain)
            # A link, or a path through a link or submodule, needs the rest of the tree.
            whole = self.whole("") if set(inside) - set(plain) else root
            self._places |= {path: (root if path in plain else whole) / path for path in new}
        return {path: self._places[path] for path in paths}

    def provide_tree(self, path: str) -> Path:
        """Like `provide`, for a folder and all that is in it."""
        if path.startswith(("/", "../")) or path in self._places:
            return self._places.get(path, self.folder / "files" / path)
        modes = self.mirror.modes(self.label, "-r", "--", path or ".")
        if modes and all(mode in FILE for mode, _ in modes.values()):
            root = self.folder / "files"
            self._write(root, modes)
        else:
            root = self.whole("")
        self._places |= {name: root / name for name in [*modes, path]}
        return root / path

    def whole(self, purpose: str) -> Path:
        """A full checkout. Each purpose has its own, so that two builds cannot mix their files."""
        root = self.folder / digest(purpose)
        if not (done := root.with_suffix(".done")).exists():
            shutil.rmtree(root, ignore_errors=True)
            done.write_text(" ".join(self.mirror.write(self.label, root)), errors="replace")
        return root

    @property
    def gaps(self) -> str:
        """What the full checkouts lack, and why."""
        return max((done.read_text() for done in self.folder.glob("*.done")), default="")

    def _write(self, root: Path, paths: Iterable[str]) -> None:
        if missing := [path for path in paths if not (root / path).exists()]:
            self.mirror.write(self.label, root, missing)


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

    def provide_tree(self, path: str) -> Path:
        return self.repo.path / path

    @property
    def gaps(self) -> str:
        return self.last_commit.gaps if self.last_commit else ""

    def changed_since(self, commit: str) -> list[str]:
        untracked = self.repo.entries("ls-files", "--others", "--exclude-standard")
        return [*self.repo.entries("diff-index", "--name-only", commit, "--"), *untracked]

    def has_unwatched(self, folder: str) -> bool:
        """Whether files there are ignored, or marked so that git does not look for changes."""
        listed = self.repo.entries("ls-files", "-v", "--cached", "--others", "--", folder)
        return any(not entry.startswith("H ") for entry in listed)

    def whole(self, purpose: str) -> Path:
        """A copy, so that a build leaves the user's files alone. `purpose` is its `setup`."""
        if not self.last_commit and not purpose:
            return self.repo.path
        if not self.last_commit:
            raise GitError(
                "`setup` runs in a copy of the last commit, and there is none. Commit first."
            )
        root = self.last_commit.whole(purpose)
        for path in self.changed_since(self.last_commit.label):
            _replace(root / path, self.repo.path / path)
        return root


Side = Commit | WorkingTree


@dataclass(frozen=True)
class Diff:
    base: Commit
    head: Side

    @functools.cached_property
    def paths(self) -> list[str]:
        if isinstance(self.head, WorkingTree):
            return self.head.changed_since(self.base.label)
        sides = self.base.label, self.head.label
        return self.base.mirror.repo.entries("diff-tree", "-r", "--name-only", *sides)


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
