"""The cosine similarity of a model's outputs to those that are expected."""

from typing import Any

import numpy as np

from bot.config.quality import Cosine
from bot.errors import BenchmarkError
from bot.worker.counterparts import counterparts
from bot.worker.onnx.tensors import MASKED, Tensors

DIGITS = 9
"""So that equal outputs score exactly 1."""


def similarity(settings: Cosine, found: Tensors, expected: Tensors, feed: Tensors) -> float:
    """That of the least similar output. The head may have renamed them."""
    ours, theirs = counterparts(expected, found), counterparts(found, expected)
    scores = []
    for name in settings.outputs(expected):
        name = name if name in expected else theirs.get(name, name)
        if name not in ours:
            raise BenchmarkError(
                f"There is no output {name!r} to compare. "
                f"Name one of these under `cosine`: {', '.join(theirs) or 'there is none'}."
            )
        one, other = _numbers(name, found[ours[name]]), _numbers(name, expected[name])
        if one.squeeze().shape != other.squeeze().shape or not one.size:
            raise BenchmarkError(
                f"The output {name!r} has the shape {list(one.shape)} against "
                f"{list(other.shape)}, so it has no cosine. Score it with a function instead."
            )
        if one.size == 1:
            raise BenchmarkError(
                f"The output {name!r} is one number, so its cosine would hide any change. "
                "Name another under `cosine`, or score it with a function."
            )
        scores.append(_of_rows(one, other.reshape(one.shape), settings.pooled, feed))
    return round(float(np.min(scores)), DIGITS)


def _numbers(name: str, output: Any) -> Any:
    if not isinstance(output, np.ndarray) or output.dtype.kind not in "biuf":
        raise BenchmarkError(
            f"The output {name!r} is no tensor of numbers. Name another under `cosine`."
        )
    return output.astype(np.float64)


def _of_rows(one: Any, other: Any, is_pooled: bool, feed: Tensors) -> float:
    """The mean over the batch."""
    is_masked = (one <= MASKED) & (other <= MASKED)  # they would outweigh every real value
    with np.errstate(all="ignore"):
        a, b = (_rows(np.where(is_masked, 0, each), is_pooled, feed) for each in (one, other))
        norms = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
        return float(np.where(norms == 0, (a == b).all(1), (a * b).sum(1) / norms).mean())


def _rows(tensor: Any, is_pooled: bool, feed: Tensors) -> Any:
    if is_pooled and tensor.ndim == 3:
        mask = feed.get("attention_mask")
        is_padded = mask is not None and mask.shape == tensor.shape[:2]
        tensor = (tensor * feed["attention_mask"][..., None] if is_padded else tensor).sum(1)
    # A row of one value has no direction.
    has_rows = tensor.ndim > 1 and tensor.size > len(tensor)
    return tensor.reshape(len(tensor) if has_rows else 1, -1)
