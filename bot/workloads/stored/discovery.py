"""Finds the models and the stored inputs that a folder or a pattern names."""

import glob
import itertools
import posixpath
import re
from collections.abc import Callable
from pathlib import Path

MODEL_SUFFIXES, ARRAY_SUFFIXES = (".onnx", ".ort"), (".npz", ".npy")
DATA_SET_FILE = re.compile(r"(input|output)_(\d+)\.(?:pb|npy)")
USUAL_NAME = re.compile(r"(^|/)(model\.onnx|test_data_set_0)$")


def fixed_part(pattern: str) -> str:
    """The path up to the first wildcard."""
    steps = itertools.takewhile(lambda step: not re.search("[*?]", step), pattern.split("/"))
    return "/".join(steps) or ("/" if pattern.startswith("/") else "")


def models(pattern: str, start: Path) -> dict[str, str]:
    """Their paths by their names. `start` is where the fixed part of the pattern is on disk."""
    found = _find(pattern, start, lambda path: path.suffix.lower() in MODEL_SUFFIXES)
    return {
        USUAL_NAME.sub("", name): posixpath.normpath(posixpath.join(fixed_part(pattern), name))
        for name in found
    }


def inputs(pattern: str, start: Path) -> dict[str, Path]:
    return {name: start / name for name in _find(pattern, start, _is_stored_case)}


def data_sets_beside(model: Path) -> dict[str, Path]:
    found = sorted(filter(_is_data_set, model.parent.glob("test_data_set_*")))
    return {USUAL_NAME.sub("", folder.name): folder for folder in found}


def _is_stored_case(path: Path) -> bool:
    return _is_data_set(path) if path.is_dir() else path.suffix.lower() in ARRAY_SUFFIXES


def _is_data_set(path: Path) -> bool:
    return path.is_dir() and any(DATA_SET_FILE.fullmatch(file.name) for file in path.iterdir())


def _find(pattern: str, start: Path, is_wanted: Callable[[Path], bool]) -> list[str]:
    """Relative to `start`. Matching folders are searched, unless they are wanted as a whole."""

    def search(name: str) -> set[str]:
        if (start / name).exists() and is_wanted(start / name):
            return {name}
        below = glob.glob("*", root_dir=start / name)
        return set().union(*(search(posixpath.join(name, child)) for child in below))

    rest = pattern.removeprefix(fixed_part(pattern)).lstrip("/").replace("[", "[[]")
    matches = glob.glob(rest, root_dir=start, recursive=True) if rest else [""]
    return sorted(set().union(*map(search, matches)))
