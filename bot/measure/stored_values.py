"""Reads one stored case, and matches its values with a model's inputs and outputs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bot.errors import BenchmarkError
from bot.measure.model_files import require_file
from bot.measure.stored_cases import DATA_SET_FILE
from bot.worker.inputs import DTYPES

Types = Mapping[str, str]
"""By name, as the runtime writes them: "tensor(float)"."""

EXPECTED = re.compile(r"(?i)(output|expected)s?(_?\d+)?")
UNNAMED = re.compile(r"(arr|input)_\d+")


@dataclass(frozen=True)
class Stored:
    feed: dict[str, Any]
    expected: dict[str, Any]
    unused: list[str]


def for_model(path: Path, inputs: Types, outputs: Types) -> Stored:
    stored = _entries(path)
    answers = [key for key in stored if key not in inputs and (key in outputs or _is_answer(key))]
    given = [key for key in stored if key not in answers]
    fed, checked = _match(given, inputs, "input"), _match(answers, outputs, "output")
    needed = [name for name, kind in inputs.items() if not kind.startswith("optional")]
    if missing := [name for name in needed if name not in fed]:
        raise BenchmarkError(
            f"{path.name} has no value for the input {missing[0]!r}. It holds "
            f"{', '.join(stored) or 'nothing'}; name its arrays as the model names its inputs: "
            f"{', '.join(inputs)}."
        )
    feed = {n: _cast(_value(stored[key], inputs[n]), inputs[n], n) for n, key in fed.items()}
    expected = {name: _value(stored[key], outputs[name]) for name, key in checked.items()}
    unused = [key for key in stored if key not in {*fed.values(), *checked.values()}]
    return Stored(feed, expected, unused)


def for_function(path: Path) -> Stored:
    """Inputs without names are numbered."""
    given = {key: entry for key, entry in _entries(path).items() if not _is_answer(key)}
    names = map(str, range(len(given))) if all(map(UNNAMED.fullmatch, given)) else given
    feed = [_value(entry, "tensor") for entry in given.values()]
    return Stored(dict(zip(names, feed, strict=True)), {}, [])


def _is_answer(key: str) -> bool:
    return bool(EXPECTED.fullmatch(key))


def _match(keys: list[str], names: Types, role: str) -> dict[str, str]:
    """By name, then by number, then the one that is left. Anything more would be a guess."""
    matched = {name: name for name in names if name in keys}
    for index, name in enumerate(names):
        for key in {f"{role}_{index}", f"arr_{index}"}.intersection(keys).difference(names):
            matched.setdefault(name, key)
    spare = [key for key in keys if key not in matched.values()]
    open_names = [name for name in names if name not in matched]
    if len(spare) == 1 and open_names and (role == "output" or len(open_names) == 1):
        matched[open_names[0]] = spare[0]
    return {name: matched[name] for name in names if name in matched}


def _entries(path: Path) -> dict[str, Any]:
    """Arrays, and the paths of protobuf files, which cannot be read without their types."""
    if not path.is_dir():
        return _arrays(path)
    files = [(m[1], int(m[2]), f) for f in path.iterdir() if (m := DATA_SET_FILE.fullmatch(f.name))]
    return {
        f"{role}_{index}": file if file.suffix == ".pb" else _arrays(file)["arr_0"]
        for role, index, file in sorted(files)
    }


def _arrays(file: Path) -> dict[str, Any]:
    require_file(file, file.name)
    try:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"arr_0": loaded}
        with loaded:
            return {key: np.asarray(loaded[key]) for key in loaded.files}
    except Exception as error:  # zip, zlib and numpy each have their own
        is_pickle = "pickle" in str(error)
        raise BenchmarkError(
            f"{file.name} holds pickled objects or is no NumPy file. Laggard never unpickles: "
            "save plain arrays with np.savez, and text with .astype(str)."
            if is_pickle
            else f"{file.name} is damaged or too large ({type(error).__name__}). Save it again."
        ) from None


def _value(entry: Any, kind: str) -> Any:
    if isinstance(entry, Path):
        entry = _protobuf(entry, kind)
    if not isinstance(entry, np.ndarray):
        return entry
    if entry.dtype.names:
        raise BenchmarkError("A stored array has named fields. Save each as an array of its own.")
    if entry.dtype == "V2":  # how np.save writes the bfloat16 of ml_dtypes
        return (entry.view(np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(entry.shape)
    if entry.dtype.kind == "S":
        return entry.astype(object).astype(str)
    return entry.astype(np.float32) if entry.dtype.name == "bfloat16" else entry


def _protobuf(file: Path, kind: str) -> Any:
    import onnx  # slow to import
    from google.protobuf.unknown_fields import UnknownFieldSet

    readers: dict[str, tuple[Any, Any]] = {
        "seq": (onnx.SequenceProto, onnx.numpy_helper.to_list),
        "map": (onnx.MapProto, onnx.numpy_helper.to_dict),
        "optional": (onnx.OptionalProto, onnx.numpy_helper.to_optional),
        "tensor": (onnx.TensorProto, onnx.numpy_helper.to_array),
    }
    require_file(file, file.name)
    try:
        message, convert = readers[kind.partition("(")[0]]
        parsed = message.FromString(file.read_bytes())
        if len(UnknownFieldSet(parsed)):  # protobuf reads almost any message as any other
            raise ValueError
        return convert(parsed)
    except Exception:  # protobuf, onnx and numpy each have their own
        raise BenchmarkError(
            f"{file.parent.name}/{file.name} does not hold the {kind} that the model has there. "
            "Write it again with onnx.numpy_helper."
        ) from None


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
