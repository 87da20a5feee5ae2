"""One side of a case, ready to load."""

import functools
import hashlib
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from bot.config import Case
from bot.errors import blaming
from bot.process.environment import Workdir


@dataclass(frozen=True)
class Target:
    case: Case
    """With this side's own settings."""
    side: str
    """What its errors call it: base, head, or nothing where there is no other side."""
    python: str | None
    """None for Laggard's own."""
    files: tuple[Path, ...] = ()
    """Those that are loaded, such as a model and then its weights."""
    written: int = 0
    """When the first of them was last changed, as it was first seen, in nanoseconds."""
    workdir: Workdir | None = None
    scoring: Workdir | None = None
    """The checkout with its `quality` function."""
    expected: Path | None = None
    """Its own copy of the stored case, whose outputs `quality` may be held against."""
    rubric: str = ""
    """A hash of that function's file, or of that stored case."""
    stages: dict[str, tuple[Path, ...]] = field(default_factory=dict)
    """For a pipeline, the model and weights of each."""
    package: Path | None = None
    """In a browser, its own onnxruntime-web."""

    @property
    def root(self) -> Path:
        return self.workdir.root if self.workdir else self.files[0].parent

    @functools.cached_property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)

    @functools.cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for file in self.files:
            with file.open("rb") as content:
                total.update(hashlib.file_digest(content, "sha256").digest())
        return total.hexdigest()

    def blamed(self) -> AbstractContextManager[None]:
        return blaming(self.side, self.root)
