"""The values in .npz, .npy and .pb files. Nothing is ever unpickled."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from bot.build.builder import require_file
from bot.errors import BenchmarkError
from bot.workloads.stored.discovery import DATA_SET_FILE

MOST_BYTES = 4_000_000_000


def entries(path: Path) -> dict[str, Any]:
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
        _require_small(file)
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"arr_0": loaded}
        with loaded:
            return {key: np.asarray(loaded[key]) for key in loaded.files}
    except BenchmarkError:
        raise
    except Exception as error:  # zip, zlib and numpy each have their own
        is_pickle = "pickle" in str(error)
        raise BenchmarkError(
            f"{file.name} holds pickled objects or is no NumPy file. Laggard never unpickles: "
            "save plain arrays with np.savez, and text with .astype(str)."
            if is_pickle
            else f"{file.name} is damaged ({type(error).__name__}). Save it again."
        ) from None


def _require_small(file: Path) -> None:
    size = file.stat().st_size
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > MOST_BYTES:
        raise BenchmarkError(
            f"{file.name} holds over {MOST_BYTES:,} bytes. Store fewer rows; `rows` repeats them."
        )


def value(entry: Any, kind: str) -> Any:
    if isinstance(entry, Path):
        entry = _protobuf(entry, kind)
    if isinstance(entry, list):
        return [value(item, kind) for item in entry]
    if isinstance(entry, dict):  # the runtime's maps hold Python's own values
        return {_text(key): np.asarray(item).tolist() for key, item in entry.items()}
    if not isinstance(entry, np.ndarray):
        return entry
    if entry.dtype.names:
        raise BenchmarkError("A stored array has named fields. Save each as an array of its own.")
    # How np.save writes the bfloat16 of ml_dtypes, and how older ONNX keeps its bits.
    if entry.dtype == "V2" or (entry.dtype == np.uint16 and "bfloat16" in kind):
        return (entry.view(np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(entry.shape)
    if entry.dtype.kind == "S":
        return np.char.decode(entry, errors="replace")
    return entry.astype(np.float32) if entry.dtype.name == "bfloat16" else entry


def _text(key: int | bytes) -> int | str:
    return key.decode(errors="replace") if isinstance(key, bytes) else key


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
