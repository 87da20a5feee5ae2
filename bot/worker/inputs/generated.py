"""Seeded inputs that a model accepts, from the names and types in its signature."""

from __future__ import annotations

import math
import re
import zlib
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

Tensor = Any  # numpy.typing is missing from the oldest numpy that users may have

MAX_ELEMENTS = 2**30
TOKEN_IDS = r"(input|token|text)_?ids?$|^ids$|^tokens$"
LENGTHS = r"^(?!max|min|past)(.*_)?len(gth)?s?$"
SAMPLE_RATE = r"^(sr|sampl(e|ing)_?rate)$"
WORDS = ["amber", "brook", "cedar", "delta", "ember", "fjord", "grove", "heath"]
DTYPES = {
    "tensor(float)": "float32",
    "tensor(double)": "float64",
    "tensor(float16)": "float16",
    "tensor(bfloat16)": "float32",
    "tensor(bool)": "bool",
    "tensor(string)": "object",
    **{f"tensor({kind}{n})": f"{kind}{n}" for kind in ("int", "uint") for n in (8, 16, 32, 64)},
}


def generate(
    name: str, onnx_type: str, shape: list[int], bounds: list[float] | None, length: int
) -> Tensor:
    """`length` is that of the sequences in the model's other inputs."""
    if onnx_type not in DTYPES:
        raise ValueError(
            f"The input {name!r} has the type {onnx_type}. Laggard can generate float, integer, "
            "bool and string tensors; store others, and name them with `inputs`."
        )
    require_size(name, shape)
    dtype = np.dtype(DTYPES[onnx_type])
    # Seeded by name, so that adding an input leaves the others as they were.
    rng = default_rng(zlib.crc32(name.encode()))
    if dtype.kind == "O":
        values: Any = rng.choice(WORDS, shape)
    elif bounds is None and dtype.kind == "i" and re.search(LENGTHS, name.lower()):
        values = np.full(shape, length)
    elif bounds is None:
        values = _guess(name.lower(), dtype, shape, rng)
    elif dtype.kind == "f":
        values = rng.uniform(bounds[0], bounds[1], shape)
    else:
        values = rng.integers(int(bounds[0]), int(bounds[1]), shape, endpoint=True)
    return np.asarray(values).astype(dtype, copy=False)


def fixed(name: str, value: Any, usual: Tensor) -> Tensor:
    """One value fills the usual shape, and a list has its own."""
    try:
        given = np.asarray(value)
        tensor = given.astype(usual.dtype)
        is_text = given.dtype.kind == "U"
        if is_text != (usual.dtype.kind == "O") or (
            usual.dtype.kind in "biu" and not np.array_equal(tensor, given)
        ):
            raise ValueError
    except (ValueError, OverflowError):
        raise ValueError(
            f"`values` gives the input {name!r} what a tensor of {usual.dtype} cannot hold. "
            "Write one value of that type, or lists of equal length."
        ) from None
    return tensor if tensor.ndim else np.full_like(usual, tensor)


def require_size(name: str, shape: list[int]) -> None:
    if math.prod(shape) > MAX_ELEMENTS:
        raise ValueError(
            f"The input {name!r} of shape {shape} is past the limit of {MAX_ELEMENTS:,} elements. "
            "Lower `dims` or `rows`."
        )


def count_tokens(shapes: dict[str, list[int]]) -> int:
    return sum(math.prod(s) for name, s in shapes.items() if re.search(TOKEN_IDS, name.lower()))


def _guess(name: str, dtype: Any, shape: list[int], rng: Generator) -> Tensor:
    if "mask" in name:
        return np.ones(shape, dtype)
    if re.search(r"token_type|segment|use_cache", name):
        return np.zeros(shape, dtype)
    if re.search(SAMPLE_RATE, name):
        return np.full(shape, 16_000)
    if dtype.kind == "f":
        return rng.random(shape, dtype=np.float32)  # not negative, so Log and Sqrt accept it
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if "position" in name and shape:
        return np.broadcast_to(np.arange(shape[-1]), shape).copy()
    if re.search(TOKEN_IDS, name):
        return rng.integers(1, 8, shape)  # in the smallest vocabulary, and 0 is often padding
    if dtype.itemsize == 1:
        return rng.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return np.ones(shape, dtype)  # the one value that suits an index, a count and a divisor
