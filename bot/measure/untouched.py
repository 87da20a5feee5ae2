"""Proves from git alone that a large model is the same, which saves fetching and writing it."""

import posixpath
import re

from bot.measure.checkouts import Commit, Side, WorkingTree
from bot.measure.mirror import FILE
from bot.measure.model_files import LARGEST_CHECKED

LARGEST_POINTER = 1024


def is_untouched(model: str, base: Commit, head: Side, changed: list[str]) -> bool:
    """The runtime reads weights only from a model's own folder, so that must be unchanged."""
    folder = posixpath.dirname(model)
    if not folder or model.startswith(("/", "../")):
        return False
    if any(
        f"{path}/".startswith(f"{folder}/") or path.endswith(".gitattributes") for path in changed
    ):
        return False
    entries = base.mirror.modes(base.label, "-r", "--", folder)
    if model not in entries or any(mode not in FILE for mode, _ in entries.values()):
        return False
    if isinstance(head, WorkingTree) and head.has_unwatched(folder):
        return False
    # A small one is cheap to write, and is then checked for damage too.
    return _size(base, model, entries[model][1]) > LARGEST_CHECKED


def _size(commit: Commit, path: str, blob: str) -> int:
    size = int(commit.mirror.repo.run("cat-file", "-s", blob))
    text = commit.read(path) if size < LARGEST_POINTER else None
    pointer = re.match(
        r"version https://git-lfs.*^size (\d+)$", text or "", re.DOTALL | re.MULTILINE
    )
    return int(pointer[1]) if pointer else size
