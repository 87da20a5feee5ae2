"""Which operators account for a slowdown. See docs/causes.md."""

import statistics
from dataclasses import dataclass, replace

from bot.explain import graph_diff
from bot.explain.added_time import Gain
from bot.explain.slower_nodes import (
    NO_GAIN,
    Row,
    grouped,
    has_grown,
    net,
    surely_slower,
    timed,
    total,
)
from bot.results.explanation import Cause, Doubt, Explanation, Kind, Operator
from bot.results.findings import Finding
from bot.results.profile import Profile

MOST_LISTED = 20
LEAST_SHARE, LEAST_LISTED_SHARE = 0.4, 0.002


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
    rows = [timed(each, len(base.calls), by_mean) for each in graph_diff.compare(base, head)]
    has_launches = base.has_only_launches or head.has_only_launches
    scale = _scale(total(rows), usual, increase) if usual and not has_launches else 1.0
    rows = [Row(row.difference, row.gain.scaled(scale)) for row in rows]
    same = grouped((row for row in rows if row.looks_the_same), _op_type)
    changed = grouped((row for row in rows if not row.looks_the_same), _topic)
    groups = [*changed.values(), *filter(None, surely_slower(same, suspects))]
    groups.sort(key=lambda group: -total(group).change)
    causes = sorted((_cause(group, increase) for group in groups), key=lambda cause: -cause.share)
    cause = next((cause for cause in causes if cause.share >= LEAST_SHARE), None)
    slower = frozenset(op_type for op_type, group in same.items() if has_grown(total(group)))
    is_noisy = slower - suspects or total(rows).error * 2 > increase * LEAST_SHARE
    doubt = Doubt.LAUNCH_TIMES if has_launches else Doubt.NOISE if is_noisy else Doubt.SCATTERED
    explanation = Explanation(
        increase,
        causes[:MOST_LISTED],
        _by_type(rows, increase),
        increase - sum(cause.change or 0.0 for cause in causes[:MOST_LISTED]),
        graph_diff.opsets(base, head),
        None if cause else doubt,
    )
    return Account(_by_node(groups, increase), cause, explanation, slower)


def untimed(base: Profile, head: Profile) -> Explanation:
    """Only how the graphs differ, for a metric that the time of calls cannot explain."""
    rows = (Row(difference, NO_GAIN) for difference in graph_diff.compare(base, head))
    groups = grouped((row for row in rows if not row.looks_the_same), _topic).values()
    causes = [_cause(group, 0.0) for group in sorted(groups, key=len, reverse=True)]
    opsets = graph_diff.opsets(base, head)
    return Explanation(0.0, causes[:MOST_LISTED], opsets=opsets, doubt=Doubt.NOT_LATENCY)


def _scale(profiled: Gain, usual: float, increase: float) -> float:
    """The profiler inflates times in proportion, by a sum for each node, or somewhere between."""
    in_proportion = usual / profiled.base if profiled.base else 1.0
    return max(in_proportion, min(increase / profiled.change, 1.0) if profiled.change > 0 else 0)


def _cause(group: list[Row], increase: float) -> Cause:
    gain, present = total(group), net(group)
    subjects = [row for row in present if not row.difference.only_serves]
    types = grouped(subjects or present or group, _op_type).values()
    leading = max(types, key=lambda rows: (total(rows).change, len(rows)))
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
    rows = [row for group in groups for row in net(group) if has_grown(row.gain)]
    return _ranked([(row.difference.node.name, [row]) for row in rows], increase)


def _by_type(rows: list[Row], increase: float) -> list[Operator]:
    types = grouped(rows, lambda row: (_op_type(row), row.difference.node.provider))
    clear = [(op_type, group) for (op_type, _), group in types.items() if total(group).is_clear]
    return _ranked(clear, increase)


def _ranked(named: list[tuple[str, list[Row]]], increase: float) -> list[Operator]:
    operators = []
    for name, rows in named:
        node, change = rows[0].difference.node, total(rows).change
        operators.append(
            Operator(name, node.op_type, change, node.provider, _share(change, increase))
        )
    notable = [each for each in operators if abs(each.share) > LEAST_LISTED_SHARE]
    return sorted(notable, key=lambda operator: -operator.change)[:MOST_LISTED]


def _share(change: float, increase: float) -> float:
    return min(max(change / increase, -1.0), 1.0)


def _op_type(row: Row) -> str:
    return row.difference.node.op_type


def _topic(row: Row) -> tuple[Kind, str]:
    return row.difference.topic
