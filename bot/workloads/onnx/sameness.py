"""Proves that a model is the same on both sides, so that measuring could only show noise."""

import filecmp
import posixpath
import re
from collections.abc import Iterable

from bot.build.checkouts import Commit, Diff, WorkingTree
from bot.build.mirror import FILE
from bot.build.target import Target
from bot.formats import onnx_model

LARGE, LARGEST_POINTER = 32_000_000, 1024
COMPILED_CONTEXT = b"ep_cache_context"


def by_bytes(base: Target, head: Target) -> bool:
    if (base.python, len(base.files)) != (head.python, len(head.files)):
        return False
    both = zip(base.files, head.files, strict=True)
    if not all(filecmp.cmp(*files, shallow=False) for files in both):
        return False
    # A file that is broken on both sides must reach the runtime, which says what is wrong.
    is_whole = onnx_model.outline(head.files[0]) is not None
    with onnx_model.mapped(head.files[0]) as content:
        return is_whole and content.find(COMPILED_CONTEXT) < 0  # that may lie in a further file


def by_git(models: Iterable[str], diff: Diff) -> set[str]:
    """Saves fetching and writing large ones. A small one is cheap, and checked for damage too."""
    folders = {m: posixpath.dirname(m) for m in models if not m.startswith(("/", "../"))}
    files = {folder: _blobs(folder, diff) for folder in set(folders.values())}
    blobs = {m: files[folder][m] for m, folder in folders.items() if m in files[folder]}
    if not blobs:
        return set()
    sizes = diff.base.mirror.repo.run(
        "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs.values())
    )
    return {
        model
        for model, size in zip(blobs, sizes.splitlines(), strict=True)
        if size.isdecimal() and _real_size(diff.base, model, int(size)) > LARGE
    }


def _blobs(folder: str, diff: Diff) -> dict[str, str]:
    """Empty unless the folder is unchanged. The runtime reads weights only from a model's own."""
    if not folder or any(
        f"{path}/".startswith(f"{folder}/") or path.endswith(".gitattributes")
        for path in diff.paths
    ):
        return {}
    entries = diff.base.mirror.modes(diff.base.label, "-r", "--", folder)
    is_plain = all(mode in FILE for mode, _ in entries.values())
    if not is_plain or (isinstance(diff.head, WorkingTree) and diff.head.has_unwatched(folder)):
        return {}
    return {path: blob for path, (_, blob) in entries.items()}


def _real_size(commit: Commit, path: str, size: int) -> int:
    """For a pointer, that of the file in LFS."""
    text = commit.read(path) if size < LARGEST_POINTER else None
    pointer = re.match(
        r"version https://git-lfs.*^size (\d+)$", text or "", re.DOTALL | re.MULTILINE
    )
    return int(pointer[1]) if pointer else size
