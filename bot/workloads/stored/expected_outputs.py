"""Whether outputs are the ones that were stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bot.config.schema import STORED_TOLERANCE

TOLERANCE_OF_16_BITS, FLOOR = 1e-2, 1e-7


@dataclass(frozen=True)
class Tolerance:
    of_largest: float | None
    """The config's, which replaces the usual one."""
    kind: str

    def bounds(self, largest: float) -> tuple[float, float]:
        """The relative and the absolute one."""
        if self.of_largest is not None:
            return 0.0, self.of_largest * largest
        usual = TOLERANCE_OF_16_BITS if "float16" in self.kind else STORED_TOLERANCE
        return usual, usual * min(largest, 1) + FLOOR


def difference(found: Any, expected: Any, tolerance: Tolerance) -> str:
    """In words, and empty if there is none."""
    if isinstance(expected, np.ndarray) and isinstance(found, list):
        # A classifier's list of maps is stored as a table, with a column for each key.
        rows = [list(row.values()) if isinstance(row, dict) else row for row in found]
        return difference(rows, list(np.atleast_1d(expected)), tolerance)
    if isinstance(expected, dict) and isinstance(found, dict):
        if found.keys() != expected.keys():
            return "it has other keys"
        return difference([found[key] for key in expected], list(expected.values()), tolerance)
    if isinstance(expected, list) and isinstance(found, list):
        if len(found) != len(expected):
            return f"it has {len(found)} items, not {len(expected)}"
        items = (difference(*pair, tolerance) for pair in zip(found, expected, strict=True))
        return next(filter(None, items), "")
    return _of_tensors(np.asarray(found), np.asarray(expected), tolerance)


def _of_tensors(found: Any, expected: Any, tolerance: Tolerance) -> str:
    # Exports of regressors give a column where scikit-learn gives a vector.
    if found.squeeze().shape != expected.squeeze().shape:
        return f"its shape is {list(found.shape)}, not {list(expected.shape)}"
    found, expected = found.ravel(), expected.ravel()
    if found.dtype.kind != "f" or expected.dtype.kind not in "biuf":
        wrong = np.count_nonzero(found.astype(object) != expected.astype(object))
        return f"{wrong:,} of {found.size:,} values differ" if wrong else ""
    found, expected = found.astype(float), expected.astype(float)
    bounds = tolerance.bounds(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    is_off = ~np.isclose(found, expected, *bounds, equal_nan=True)
    if not is_off.any():
        return ""
    worst = np.abs(found[is_off] - expected[is_off]).max()
    return f"{is_off.sum():,} of {found.size:,} values are off, by up to {worst:.3g}"
