"""Tensors, sequences and maps in a file, on their way from one process to another."""

import json
from typing import Any

import numpy as np


def save(path: str, values: dict[str, Any]) -> None:
    """An outline, then its arrays. Not as .npz, which is slow to import and to write."""
    arrays = []

    def outline(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
            return {"strings": value.ravel().tolist(), "shape": value.shape}
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"array": "next"}
        if isinstance(value, dict):
            return {"map": [[key, outline(item)] for key, item in value.items()]}
        return [outline(item) for item in value] if isinstance(value, list) else value

    with open(path, "wb") as file:
        file.write(json.dumps(outline(values)).encode() + b"\n")
        for array in arrays:
            np.save(file, array, allow_pickle=False)


def load(path: str) -> dict[str, Any]:
    def fill(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return [fill(item) for item in entry] if isinstance(entry, list) else entry
        if "strings" in entry:
            return np.array(entry["strings"], object).reshape(entry["shape"])
        if "array" in entry:
            return np.load(file, allow_pickle=False)
        return {key: fill(item) for key, item in entry["map"]}

    with open(path, "rb") as file:
        values: dict[str, Any] = fill(json.loads(file.readline()))
    return values
