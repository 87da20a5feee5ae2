"""A model on disk, with its external weight files."""

import filecmp
import functools
import hashlib
import mmap
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.errors import BenchmarkError, MissingModelError

LFS_POINTER = b"version https://git-lfs"
# How a tensor's entry ("location", file name) starts on the wire. Searching for it finds weights
# in subgraphs and functions too, without the half second that importing onnx takes.
LOCATION = b"\x0a\x08location\x12"
EXTERNAL_DATA = 0x6A  # the tag of the tensor's field that holds the entry
COMPILED_CONTEXT = b"ep_cache_context"
LARGEST_CHECKED = 32_000_000
IN_A_REPOSITORY = (
    "Commit it, make it with `setup`, or correct the path, which starts at the repository's root."
)


@dataclass(frozen=True)
class Program:
    """Where the user's own code runs."""

    root: Path
    checkout: Path
    """The user's own, which that code must not import."""
    sides: Path
    """The folder that holds every side's checkouts."""


@dataclass(frozen=True)
class Subject:
    """One side of a case, ready to load. `python` is None for Laggard's own interpreter."""

    model: Path
    """For a function its file, and for a command its folder."""
    weights: tuple[str, ...]
    python: str | None
    written: int = 0
    """When the model was last changed, as it was first seen, in nanoseconds."""
    program: Program | None = None
    function: str = ""

    @property
    def root(self) -> Path:
        return self.program.root if self.program else self.model.parent

    @property
    def files(self) -> list[Path]:
        return [self.model, *(self.model.parent / name for name in self.weights)]

    @functools.cached_property
    def size(self) -> int:
        return 0 if self.program else sum(file.stat().st_size for file in self.files)

    @functools.cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for file in self.files:
            with file.open("rb") as content:
                total.update(hashlib.file_digest(content, "sha256").digest())
        return total.hexdigest()


def require_file(file: Path, name: str, remedy: str = IN_A_REPOSITORY) -> None:
    if not file.is_file():
        raise MissingModelError(f"There is no file {name}. {remedy}")
    try:
        with file.open("rb") as content:
            start = content.read(len(LFS_POINTER))
    except OSError as error:
        raise BenchmarkError(f"Cannot read {name}: {error.strerror}.") from None
    if start == LFS_POINTER:
        raise BenchmarkError(
            f"{name} is a Git LFS pointer, not the file itself. "
            "Install git-lfs, and check that `git lfs pull` can fetch it."
        )
    if not start:
        raise BenchmarkError(f"{name} is empty. Write it again.")


def weight_files(model: Path) -> tuple[str, ...]:
    """The external files that the model names, relative to its folder."""
    with _mapped(model) as content:
        return tuple(sorted({os.path.normpath(name) for name in _locations(content)}))


def provably_same(base: Subject, head: Subject) -> bool:
    """Whether measuring could only show noise. Any doubt is a no."""
    if head.program or (base.python, base.weights) != (head.python, head.weights):
        return False
    if not all(
        filecmp.cmp(*files, shallow=False) for files in zip(base.files, head.files, strict=True)
    ):
        return False
    with _mapped(head.model) as content:
        # A compiled context may lie in a file that is not compared here.
        return content.find(COMPILED_CONTEXT) < 0 and _looks_whole(content)


def _looks_whole(content: mmap.mmap) -> bool:
    """A file that is broken on both sides must reach the runtime, which says what is wrong."""
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.message import DecodeError

    if len(content) > LARGEST_CHECKED or content[4:8] == b"ORTM":
        return True
    try:
        Empty.FromString(content[:])
    except DecodeError:
        return False
    return True


def _mapped(file: Path) -> mmap.mmap:
    with file.open("rb") as content:
        return mmap.mmap(content.fileno(), 0, access=mmap.ACCESS_READ)


def _locations(content: mmap.mmap) -> Iterator[str]:
    position = 0
    while (found := content.find(LOCATION, position)) >= 0:
        position = found + len(LOCATION)
        low, high = content[position : position + 2].ljust(2, b"\0")
        start, length = (position + 1, low) if low < 128 else (position + 2, low - 128 + high * 128)
        name = os.fsdecode(content[start : start + length])
        # The same bytes start metadata with that key, and a value with that name and its type.
        entry = content[max(found - (2 if start + length - found < 128 else 3), 0)]
        if entry == EXTERNAL_DATA and name.isprintable():
            yield name
