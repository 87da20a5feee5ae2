"""Matches a stored case's values with a model's inputs and outputs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bot.errors import BenchmarkError
from bot.worker.inputs.generated import DTYPES
from bot.workloads.stored import files

Types = Mapping[str, str]
"""By name, as the runtime writes them: "tensor(float)"."""

EXPECTED = re.compile(r"(?i)(output|expected)s?(_?\d+)?")
NUMBERED = re.compile(r"(arr|input|output)_\d+")


@dataclass(frozen=True)
class Stored:
    feed: dict[str, Any]
    expected: dict[str, Any]
    unused: list[str]
    unchecked: list[str]
    """Expected outputs that the model has no output for."""


def for_model(path: Path, inputs: Types, outputs: Types) -> Stored:
    for name, kind in (*inputs.items(), *outputs.items()):
        if (element := re.search(r"tensor\(\w+\)", kind)) and element[0] not in DTYPES:
            raise BenchmarkError(
                f"{name!r} is a {kind}, which Laggard cannot replay. "
                "Export the model with a Cast at that end."
            )
    stored, is_numbered = files.entries(path), path.is_dir()
    answers = [key for key in stored if key not in inputs and (key in outputs or _is_answer(key))]
    given = [key for key in stored if key not in answers]
    fed = _match(given, inputs, "input", is_numbered)
    checked = _match(answers, outputs, "output", is_numbered)
    needed = [name for name, kind in inputs.items() if not kind.startswith("optional")]
    if missing := [name for name in needed if name not in fed]:
        raise BenchmarkError(
            f"{path.name} has no value for the input {missing[0]!r}. It holds "
            f"{', '.join(stored) or 'nothing'}; name its arrays as the model names its inputs: "
            f"{', '.join(inputs)}."
        )
    feed = {n: _cast(files.value(stored[key], inputs[n]), inputs[n], n) for n, key in fed.items()}
    expected = {name: files.value(stored[key], outputs[name]) for name, key in checked.items()}
    unused = [key for key in given if key not in fed.values()]
    return Stored(feed, expected, unused, [key for key in answers if key not in checked.values()])


def for_function(path: Path) -> Stored:
    """Inputs without names are numbered."""
    given = {key: entry for key, entry in files.entries(path).items() if not _is_answer(key)}
    names = map(str, range(len(given))) if all(map(NUMBERED.fullmatch, given)) else given
    feed = [files.value(entry, "tensor") for entry in given.values()]
    return Stored(dict(zip(names, feed, strict=True)), {}, [], [])


def _is_answer(key: str) -> bool:
    return bool(EXPECTED.fullmatch(key))


def _match(keys: list[str], names: Types, role: str, is_numbered: bool) -> dict[str, str]:
    """By name, then by number, then the one that is left. Anything more would be a guess."""
    # A model's own names may look like numbers that count from 1, as Keras's input_1 does.
    is_numbered = is_numbered or (f"{role}_0" in keys and f"{role}_0" not in names)
    own = [
        name for name in names if name in keys and not (is_numbered and NUMBERED.fullmatch(name))
    ]
    matched = {name: name for name in own}
    for index, name in enumerate(names):
        for key in {f"{role}_{index}", f"arr_{index}"}.intersection(keys).difference(own):
            matched.setdefault(name, key)
    spare = [key for key in keys if key not in matched.values()]
    open_names = [name for name in names if name not in matched]
    if len(spare) == 1 and open_names and (role == "output" or len(open_names) == 1):
        matched[open_names[0]] = spare[0]
    return {name: matched[name] for name in names if name in matched}


def _cast(value: Any, kind: str, name: str) -> Any:
    """float64 is what numpy saves unless told otherwise. Only floats may lose precision."""
    if kind not in DTYPES or not isinstance(value, np.ndarray):
        return value
    wanted = np.dtype(DTYPES[kind])
    is_text = wanted.kind == "O"
    if value.dtype.kind in ("OU" if is_text else "biuf"):
        with np.errstate(all="ignore"):
            cast = value.astype(wanted, order="C")
        if is_text or wanted.kind == "f" or np.array_equal(cast, value):
            return cast
    raise BenchmarkError(
        f"The input {name!r} is a {kind}, but its stored value is of {value.dtype}. Store it again."
    )
