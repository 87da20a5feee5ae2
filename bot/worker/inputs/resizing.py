"""Stored inputs at another size, made by repeating what is stored."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import generated, shapes


def resize(
    feed: dict[str, Any], signature: shapes.Signature, rows: int | None, dims: dict[str, int]
) -> dict[str, Any]:
    tensors = {name: item for name, item in feed.items() if isinstance(item, np.ndarray)}
    wanted = {name: list(tensor.shape) for name, tensor in tensors.items()}
    for name, shape in wanted.items():
        for position, axis in enumerate(signature[name][: len(shape)]):
            if isinstance(axis, str) and axis in dims:
                shape[position] = dims[axis]
    if rows:
        shapes.set_rows(signature, wanted, rows)
    for name, shape in wanted.items():
        generated.require_size(name, shape)
    return feed | {name: repeat(tensor, wanted[name]) for name, tensor in tensors.items()}


def repeat(tensor: generated.Tensor, shape: list[int]) -> generated.Tensor:
    for axis, (stored, size) in enumerate(zip(tensor.shape, shape)):
        if size and not stored:
            raise ValueError("A stored input is empty, so it has nothing to repeat. Store a row.")
        if size != stored:
            tensor = tensor.take(np.arange(size) % stored, axis)
    return tensor
