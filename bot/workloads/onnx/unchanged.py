"""Proves from git alone that a large model is the same, which saves fetching and writing it."""

import posixpath
import re
from collections.abc import Iterable

from bot.build.checkouts import Commit, Side, WorkingTree
from bot.build.mirror import FILE
from bot.build.target import LARGEST_CHECKED

LARGEST_POINTER = 1024


def untouched(models: Iterable[str], base: Commit, head: Side, changed: list[str]) -> set[str]:
    """Only large ones. A small one is cheap to write, and is then checked for damage too."""
    folders = {m: posixpath.dirname(m) for m in models if not m.startswith(("/", "../"))}
    files = _files(set(folders.values()) - {""}, base, head, changed)
    blobs = {
        model: files[folder][model]
        for model, folder in folders.items()
        if model in files.get(folder, ())
    }
    if not blobs:
        return set()
    sizes = base.mirror.repo.run(
        "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs.values())
    )
    return {
        model
        for model, size in zip(blobs, sizes.splitlines(), strict=True)
        if size.isdecimal() and _real_size(base, model, int(size)) > LARGEST_CHECKED
    }


def _files(
    folders: set[str], base: Commit, head: Side, changed: list[str]
) -> dict[str, dict[str, str]]:
    """The blobs of each that is unchanged. The runtime reads weights only from a model's folder."""
    if any(path.endswith(".gitattributes") for path in changed):
        return {}
    found = {}
    for folder in folders:
        if any(f"{path}/".startswith(f"{folder}/") for path in changed):
            continue
        entries = base.mirror.modes(base.label, "-r", "--", folder)
        is_plain = all(mode in FILE for mode, _ in entries.values())
        if is_plain and not (isinstance(head, WorkingTree) and head.has_unwatched(folder)):
            found[folder] = {path: blob for path, (_, blob) in entries.items()}
    return found


def _real_size(commit: Commit, path: str, size: int) -> int:
    """For a pointer, that of the file in LFS."""
    text = commit.read(path) if size < LARGEST_POINTER else None
    pointer = re.match(
        r"version https://git-lfs.*^size (\d+)$", text or "", re.DOTALL | re.MULTILINE
    )
    return int(pointer[1]) if pointer else size
