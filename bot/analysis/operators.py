"""Which operators account for a slowdown. See docs/causes.md."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from bot.analysis import graphs
from bot.analysis.gains import SIGMAS, Gain
from bot.analysis.graphs import Difference
from bot.model.explanation import Cause, Doubt, Explanation, Kind, Operator
from bot.model.findings import Finding
from bot.model.profile import Profile

MOST_LISTED = 20
LEAST_SHARE, LEAST_LISTED_SHARE = 0.4, 0.002
PROCESS_NOISE = 0.25
"""How much slower than the rest an unchanged node can be in one process, by chance."""
BEYOND_DRIFT = 1.25
"""Where all types slowed alike, as on a hot machine, the largest is not the cause."""
NO_GAIN = Gain(0.0, 0.0, 0.0)

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Row:
    difference: Difference
    gain: Gain

    @property
    def looks_the_same(self) -> bool:
        return self.difference.kind is Kind.SLOWER


@dataclass(frozen=True)
class Account:
    """What one pair of profiles shows."""

    operators: list[Operator]
    cause: Cause | None
    explanation: Explanation
    suspects: frozenset[str]
    """The types of unchanged nodes that were slower, if only by what a process can be."""

    def attach(self, finding: Finding) -> Finding:
        return replace(
            finding, operators=self.operators, cause=self.cause, explanation=self.explanation
        )


def account(
    base: Profile,
    head: Profile,
    increase: float,
    *,
    usual: float | None = None,
    by_mean: bool = False,
    suspects: frozenset[str] = frozenset(),
) -> Account:
    """Explain `increase`, in seconds a call, from profiles of equally many calls.

    `usual` is the base's time without the profiler, and `suspects` are those of an earlier pair.
    """
    rows = [_row(each, len(base.calls), by_mean) for each in graphs.compare(base, head)]
    has_launches = base.has_only_launches or head.has_only_launches
    scale = _scale(_total(rows), usual, increase) if usual and not has_launches else 1.0
    rows = [Row(row.difference, row.gain.scaled(scale)) for row in rows]
    same = _grouped((row for row in rows if row.looks_the_same), _op_type)
    changed = _grouped((row for row in rows if not row.looks_the_same), _topic)
    groups = [*changed.values(), *filter(None, _slower(same, suspects))]
    groups.sort(key=lambda group: -_total(group).change)
    causes = sorted((_cause(group, increase) for group in groups), key=lambda cause: -cause.share)
    cause = next((cause for cause in causes if cause.share >= LEAST_SHARE), None)
    slower = frozenset(op_type for op_type, group in same.items() if _has_grown(_total(group)))
    is_noisy = slower - suspects or _total(rows).error * 2 > increase * LEAST_SHARE
    doubt = Doubt.LAUNCH_TIMES if has_launches else Doubt.NOISE if is_noisy else Doubt.SCATTERED
    explanation = Explanation(
        increase,
        causes[:MOST_LISTED],
        _by_type(rows, increase),
        increase - sum(cause.change or 0.0 for cause in causes[:MOST_LISTED]),
        graphs.opsets(base, head),
        None if cause else doubt,
    )
    return Account(_by_node(groups, increase), cause, explanation, slower)


def untimed(base: Profile, head: Profile) -> Explanation:
    """Only how the graphs differ, for a metric that the time of calls cannot explain."""
    rows = (Row(difference, NO_GAIN) for difference in graphs.compare(base, head))
    groups = _grouped((row for row in rows if not row.looks_the_same), _topic).values()
    causes = [_cause(group, 0.0) for group in sorted(groups, key=len, reverse=True)]
    opsets = graphs.opsets(base, head)
    return Explanation(0.0, causes[:MOST_LISTED], opsets=opsets, doubt=Doubt.NOT_LATENCY)


def _row(difference: Difference, calls: int, by_mean: bool) -> Row:
    """A node that could not be timed counts for nothing."""
    if difference.node.seconds is None:
        return Row(difference, NO_GAIN)
    base, head = ((n and n.seconds) or [0.0] * calls for n in (difference.base, difference.head))
    # Where the graph shows no change, the times are all the evidence.
    return Row(difference, Gain.of(base, head, by_mean, wary=difference.kind is Kind.SLOWER))


def _scale(profiled: Gain, usual: float, increase: float) -> float:
    """The profiler inflates times in proportion, by a sum for each node, or somewhere between."""
    in_proportion = usual / profiled.base if profiled.base else 1.0
    return max(in_proportion, min(increase / profiled.change, 1.0) if profiled.change > 0 else 0)


def _slower(same: dict[str, list[Row]], suspects: frozenset[str]) -> Iterator[list[Row]]:
    """For each type, the nodes that look the same and are surely slower."""
    totals = {op_type: _total(rows) for op_type, rows in same.items()}
    growth = {op_type: gain.change / gain.base for op_type, gain in totals.items() if gain.base}
    for op_type, rows in same.items():
        others = [value for other, value in growth.items() if other != op_type]
        drift = max(statistics.median(others or [0]), 0)
        least = drift + PROCESS_NOISE
        marked = [row for row in rows if _has_grown(row.gain, least)]
        whole = totals[op_type]
        bar = min(drift * BEYOND_DRIFT, least) if op_type in suspects else least
        is_general = _has_grown(whole, bar)
        yield rows if is_general and _total(marked).change < whole.change * 0.8 else marked


def _has_grown(gain: Gain, least: float = 0.0) -> bool:
    return gain.change - SIGMAS * gain.error > least * gain.base


def _net(group: list[Row]) -> list[Row]:
    """The head's nodes. The time of those that have gone is set against the new ones."""
    saved = -_total(row for row in group if not row.difference.head).change
    added = _total(row for row in group if not row.difference.base).change
    kept = max(1 - saved / added, 0) if added else 1
    return [
        row if row.difference.base else Row(row.difference, row.gain.scaled(kept))
        for row in group
        if row.difference.head
    ]


def _cause(group: list[Row], increase: float) -> Cause:
    gain, present = _total(group), _net(group)
    subjects = [row for row in present if not row.difference.only_serves]
    types = _grouped(subjects or present or group, _op_type).values()
    leading = max(types, key=lambda rows: (_total(rows).change, len(rows)))
    first = max(leading, key=lambda row: row.gain.change).difference
    kind, before = first.kind if present else Kind.REMOVED, first.before
    if kind is Kind.NEW:
        replaced = [row.difference.base.op_type for row in group if row.difference.base]
        before = statistics.mode(replaced or [""])
    return Cause(
        first.node.op_type,
        len(leading),
        gain.change if gain.is_clear else None,
        _share(gain.change, increase) if gain.is_clear else 0.0,
        kind,
        len(present or group) - len(leading),
        first.node.name,
        before,
        first.after,
    )


def _by_node(groups: list[list[Row]], increase: float) -> list[Operator]:
    rows = [row for group in groups for row in _net(group) if _has_grown(row.gain)]
    return _ranked([(row.difference.node.name, [row]) for row in rows], increase)


def _by_type(rows: list[Row], increase: float) -> list[Operator]:
    types = _grouped(rows, lambda row: (_op_type(row), row.difference.node.provider))
    clear = [(op_type, group) for (op_type, _), group in types.items() if _total(group).is_clear]
    return _ranked(clear, increase)


def _ranked(named: list[tuple[str, list[Row]]], increase: float) -> list[Operator]:
    operators = []
    for name, rows in named:
        node, change = rows[0].difference.node, _total(rows).change
        operators.append(
            Operator(name, node.op_type, change, node.provider, _share(change, increase))
        )
    notable = [each for each in operators if abs(each.share) > LEAST_LISTED_SHARE]
    return sorted(notable, key=lambda operator: -operator.change)[:MOST_LISTED]


def _share(change: float, increase: float) -> float:
    return min(max(change / increase, -1.0), 1.0)


def _total(rows: Iterable[Row]) -> Gain:
    return Gain.total(row.gain for row in rows)


def _op_type(row: Row) -> str:
    return row.difference.node.op_type


def _topic(row: Row) -> tuple[Kind, str]:
    return row.difference.topic


def _grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
