"""What each node gained, and which nodes gained more than chance explains."""

import statistics
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

from bot.explain.added_time import SIGMAS, Gain
from bot.explain.graph_diff import Difference
from bot.results import grouping
from bot.results.explanation import Kind

PROCESS_NOISE = 0.25
"""How much slower than the rest an unchanged node can be in one process, by chance."""
BEYOND_DRIFT = 1.25
"""Where all types slowed alike, as on a hot machine, the largest is not the cause."""
NO_GAIN = Gain(0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Row:
    difference: Difference
    gain: Gain

    @property
    def looks_the_same(self) -> bool:
        return self.difference.kind is Kind.SLOWER


def timed(difference: Difference, calls: int, by_mean: bool) -> Row:
    """A node that could not be timed counts for nothing."""
    if difference.node.seconds is None:
        return Row(difference, NO_GAIN)
    base, head = ((n and n.seconds) or [0.0] * calls for n in (difference.base, difference.head))
    # Where the graph shows no change, the times are all the evidence.
    return Row(difference, Gain.of(base, head, by_mean, wary=difference.kind is Kind.SLOWER))


def surely_slower(same: dict[str, list[Row]], suspects: frozenset[str]) -> Iterator[list[Row]]:
    """For each type, the nodes that look the same and are surely slower."""
    totals = {op_type: total(rows) for op_type, rows in same.items()}
    growth = {op_type: gain.change / gain.base for op_type, gain in totals.items() if gain.base}
    for op_type, rows in same.items():
        others = [value for other, value in growth.items() if other != op_type]
        drift = max(statistics.median(others or [0]), 0)
        least = drift + PROCESS_NOISE
        marked = [row for row in rows if has_grown(row.gain, least)]
        whole = totals[op_type]
        bar = min(drift * BEYOND_DRIFT, least) if op_type in suspects else least
        is_general = has_grown(whole, bar)
        yield rows if is_general and total(marked).change < whole.change * 0.8 else marked


def has_grown(gain: Gain, least: float = 0.0) -> bool:
    return gain.change - SIGMAS * gain.error > least * gain.base


def net(group: list[Row]) -> list[Row]:
    """The head's nodes. The time of those that have gone is set against the new ones."""
    saved = -total(row for row in group if not row.difference.head).change
    added = total(row for row in group if not row.difference.base).change
    kept = max(1 - saved / added, 0) if added else 1
    return [
        row if row.difference.base else Row(row.difference, row.gain.scaled(kept))
        for row in group
        if row.difference.head
    ]


def total(rows: Iterable[Row]) -> Gain:
    return Gain.total(row.gain for row in rows)


def grouped[Key: Hashable](rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    return grouping.grouped((key(row), row) for row in rows)
