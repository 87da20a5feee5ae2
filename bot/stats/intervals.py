"""Student's t intervals that stay valid however many of the planned looks are taken."""

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from bot.results.spread import spread

QUOTED_TAIL = 0.025
"""The chance, on each side, that a quoted 95% interval misses."""


@dataclass(frozen=True)
class Looks:
    """The numbers of pairs at which data is judged. Each look spends a share of the error rate."""

    first: int

    def at_or_after(self, pairs: int) -> tuple[int, int]:
        """The next look's rank and size. Sizes are even, so each side loads first as often."""
        rank, size = 1, self.first
        while size < pairs:
            rank, size = rank + 1, size + 2 * max(1, round(size / 8))
        return rank, size

    def includes(self, pairs: int) -> bool:
        return self.at_or_after(pairs)[1] == pairs

    def share(self, pairs: int) -> float:
        """The shares sum to 1. When the budget ends between looks, the next one is used early."""
        rank, _ = self.at_or_after(pairs)
        return 1 / (rank * (rank + 1))


@dataclass(frozen=True)
class Estimate:
    """The mean log change over pairs. Its methods give fractions."""

    center: float
    error: float
    pairs: int
    """Less one where the order of loading was estimated too."""
    share: float

    @classmethod
    def of(cls, log_changes: Sequence[float], looks: Looks, by_order: bool = False) -> "Estimate":
        """`by_order` leaves out of the error what depends on which side loaded first.

        That alternates, so over an even number of pairs it cancels in the mean.
        """
        pairs, center = len(log_changes), statistics.fmean(log_changes)
        if by_order and pairs > 2 and pairs % 2 == 0:
            within = math.hypot(spread(log_changes[::2]), spread(log_changes[1::2])) / math.sqrt(2)
            return cls(center, within / math.sqrt(pairs), pairs - 1, looks.share(pairs))
        return cls(center, spread(log_changes) / math.sqrt(pairs), pairs, looks.share(pairs))

    @property
    def change(self) -> float:
        return math.expm1(self.center)

    def interval(self, tail: float = QUOTED_TAIL) -> tuple[float, float]:
        margin = self.error * critical_value(self.pairs, tail * self.share)
        return math.expm1(self.center - margin), math.expm1(min(self.center + margin, 20))


@functools.cache
def critical_value(pairs: int, tail: float) -> float:
    from scipy.special import stdtrit  # slow to import, and identical models never get here

    return -float(stdtrit(pairs - 1, tail))
