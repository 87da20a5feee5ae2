"""Finds the files that a folder or a pattern names, and makes a part of each stored case."""

import glob
import itertools
import posixpath
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from bot.build.builder import Builder, normal_path
from bot.config import Case
from bot.config.sweeps import MAX_CASES
from bot.errors import BenchmarkError, MissingFileError

ARRAY_SUFFIXES = (".npz", ".npy")
DATA_SET_FILE = re.compile(r"(input|output)_(\d+)\.(?:pb|npy)")
USUAL_NAME = re.compile(r"(^|/)(model\.onnx|test_data_set_0)$")
"""What a part's name leaves out."""


def download(builder: Builder, cases: Iterable[Case]) -> None:
    for pattern in filter(None, {c.benchmark.inputs for c in cases if not c.benchmark.setup}):
        builder.side.provide_tree(fixed_part(normal_path(pattern)))


def inputs(builder: Builder, case: Case) -> dict[str, Path]:
    """By name. Both sides are fed the same, so data that git ignores will do."""
    if not (written := case.benchmark.inputs):
        return {}
    fixed = fixed_part(pattern := normal_path(written))
    for start in builder.tree(case.benchmark, fixed), builder.checkout / fixed:
        if names := find(pattern, start, is_stored_case):
            return {name: start / name for name in names}
    raise MissingFileError(
        f"There is no .npz, .npy or test_data_set folder in {written}. Commit one, "
        "make it with `setup`, or correct `inputs`, which starts at the repository's root."
    )


def data_sets_beside(model: Path) -> dict[str, Path]:
    found = sorted(filter(_is_data_set, model.parent.glob("test_data_set_*")))
    return {USUAL_NAME.sub("", folder.name): folder for folder in found}


def parts(case: Case, label: str, stored: dict[str, Path]) -> list[Case]:
    """One for each stored case, or else one on generated inputs. `label` names their model."""
    return [
        case.with_part(posixpath.join(label, name).rstrip("/"), stored=source, label=label)
        for name, source in (stored.items() if stored else [("", None)])
    ]


def wanted(case: Case, found: list[Case]) -> list[Case]:
    require_few(len(found))
    return [part for part in found if case.wants(part.part)]


def require_few(count: int) -> None:
    if count > MAX_CASES:
        raise BenchmarkError(f"It has {count:,} parts, past the limit of {MAX_CASES:,}. Split it.")


def fixed_part(pattern: str) -> str:
    """The path up to the first wildcard."""
    steps = itertools.takewhile(lambda step: not re.search("[*?]", step), pattern.split("/"))
    return "/".join(steps) or ("/" if pattern.startswith("/") else "")


def find(pattern: str, start: Path, is_wanted: Callable[[Path], bool]) -> list[str]:
    """Relative to `start`, where the fixed part is. Matching folders are searched too."""

    def search(name: str) -> set[str]:
        if (start / name).exists() and is_wanted(start / name):
            return {name}
        below = glob.glob("*", root_dir=start / name)
        return set().union(*(search(posixpath.join(name, child)) for child in below))

    rest = pattern.removeprefix(fixed_part(pattern)).lstrip("/").replace("[", "[[]")
    matches = glob.glob(rest, root_dir=start, recursive=True) if rest else [""]
    return sorted(set().union(*map(search, matches)))


def is_stored_case(path: Path) -> bool:
    return _is_data_set(path) if path.is_dir() else path.suffix.lower() in ARRAY_SUFFIXES


def _is_data_set(path: Path) -> bool:
    return path.is_dir() and any(DATA_SET_FILE.fullmatch(file.name) for file in path.iterdir())
