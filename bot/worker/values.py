"""Tensors, sequences and maps in a file, on their way between the controller and a worker."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

OUTLINE = "outline"


def save(path: str, values: dict[str, Any]) -> None:
    arrays: dict[str, Any] = {}

    def outline(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
            return {"strings": value.ravel().tolist(), "shape": value.shape}
        if isinstance(value, np.ndarray):
            key = str(len(arrays))
            arrays[key] = value
            return {"array": key}
        if isinstance(value, dict):
            return {"map": [[key, outline(item)] for key, item in value.items()]}
        return [outline(item) for item in value] if isinstance(value, list) else value

    text = json.dumps(outline(values))
    arrays[OUTLINE] = np.frombuffer(text.encode(), np.uint8)
    np.savez(path, **arrays)


def load(path: str) -> dict[str, Any]:
    def fill(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return [fill(item) for item in entry] if isinstance(entry, list) else entry
        if "strings" in entry:
            return np.array(entry["strings"], object).reshape(entry["shape"])
        if "array" in entry:
            return arrays[entry["array"]]
        return {key: fill(item) for key, item in entry["map"]}

    with np.load(path, allow_pickle=False) as arrays:
        values: dict[str, Any] = fill(json.loads(arrays[OUTLINE].tobytes()))
    return values
