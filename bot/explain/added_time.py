"""How much time something gained, and how sure that is."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.results.spread import spread
from bot.stats.intervals import critical_value

SIGMAS, TAIL = 2.5, 0.005
TRIMMED = 0.25
FEWEST_CALLS = 4
UNKNOWN_NOISE = 0.05
"""Assumed, as a share of the time, where there are too few calls to tell."""


@dataclass(frozen=True)
class Gain:
    change: float
    error: float
    base: float

    @classmethod
    def of(
        cls, base: Sequence[float], head: Sequence[float], by_mean: bool = False, wary: bool = True
    ) -> "Gain":
        """Call against call. Unless `by_mean`, only the middle half counts.

        If `wary`, the error is widened by Student's t, as few calls can agree by chance.
        """
        changes = sorted(after - before for before, after in zip(base, head, strict=True))
        count, usual = len(changes), (statistics.fmean if by_mean else statistics.median)(base)
        cut = 0 if by_mean else int(count * TRIMMED)
        middle = changes[cut : count - cut]
        # The standard error of a trimmed mean, after Tukey and McLaughlin.
        error = spread([middle[0]] * cut + middle + [middle[-1]] * cut) * count**0.5 / len(middle)
        if count < FEWEST_CALLS:
            error = max(error, UNKNOWN_NOISE * usual)
        elif wary:
            error *= critical_value(len(middle), TAIL) / SIGMAS
        return cls(statistics.fmean(middle), error, usual)

    @classmethod
    def total(cls, gains: Iterable["Gain"]) -> "Gain":
        """Errors add up in full, because the nodes of one call meet the same noise."""
        gains = list(gains)
        return cls(
            math.fsum(gain.change for gain in gains),
            math.fsum(gain.error for gain in gains),
            math.fsum(gain.base for gain in gains),
        )

    @property
    def is_clear(self) -> bool:
        return abs(self.change) > SIGMAS * self.error

    def scaled(self, factor: float) -> "Gain":
        return Gain(self.change * factor, self.error * factor, self.base * factor)
