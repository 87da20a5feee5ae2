"""Summing up and comparing the tensors of a call."""

from collections.abc import Iterator
from typing import Any

import numpy as np

Tensors = dict[str, Any]
CHUNK = 1 << 16
"""Elements at a time, so that a large output is not copied whole."""
NON_FINITE: dict[str, Any] = {"NaN": np.isnan, "infinity": np.isposinf, "-infinity": np.isneginf}
MASKED, MASKED_IN_FLOAT16 = -1e9, -65504
"""At or below this a value stands for -infinity. As a scale it would hide every difference."""


def are_alike(one: Any, other: Any) -> bool:
    return bool(one.shape == other.shape and _is_text(one) == _is_text(other))


def can_lend(theirs: Any, ours: Any) -> bool:
    """An image's bytes and its floats have other ranges, so neither stands in for the other."""
    kinds = {tensor.dtype.kind for tensor in (theirs, ours)}
    is_one_kind = len(kinds) == 1 or kinds == {"i", "u"} or _is_text(ours)
    return are_alike(theirs, ours) and (is_one_kind or np.array_equal(theirs, ours))


def summary(tensor: Any) -> dict[str, Any]:
    largest, counts = 0.0, dict.fromkeys(NON_FINITE, 0)
    masked = MASKED_IN_FLOAT16 if tensor.dtype == np.float16 else MASKED
    for chunk in () if _is_text(tensor) else _chunks(tensor):
        finite = np.isfinite(chunk)
        largest = max(largest, float(np.abs(chunk).max(where=finite & (chunk > masked), initial=0)))
        for kind, test in () if finite.all() else NON_FINITE.items():
            counts[kind] += int(test(chunk).sum())
    shares = {kind: count / tensor.size for kind, count in counts.items() if count}
    return {"shape": list(tensor.shape), "largest": largest, "non_finite": shares}


def gap(one: Any, other: Any) -> float:
    """The largest difference. Infinite where text differs, or only one is a number."""
    if _is_text(one):
        return 0.0 if np.array_equal(one.astype(str), other.astype(str)) else np.inf
    largest = 0.0
    with np.errstate(invalid="ignore", over="ignore"):
        for ours, theirs in zip(_chunks(one), _chunks(other)):
            differs = (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))
            found = np.abs(ours - theirs).max(where=differs, initial=0)
            largest = max(largest, np.inf if np.isnan(found) else float(found))
    return largest


def _is_text(tensor: Any) -> bool:
    return tensor.dtype.kind in "OU"


def _chunks(tensor: Any) -> Iterator[Any]:
    flat = tensor.reshape(-1)
    return (flat[at : at + CHUNK].astype(np.float64) for at in range(0, flat.size, CHUNK))
