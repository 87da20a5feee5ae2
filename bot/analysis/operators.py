"""Which operators account for a slowdown."""

from collections import defaultdict
from collections.abc import Mapping

from bot.model.explanation import Cause, Operator

NodeTimes = Mapping[tuple[str, str], float]
"""Seconds a call, by operator type and node name."""

MOST_LISTED = 20
LEAST_SHARE = 0.4


def differences(base: NodeTimes, head: NodeTimes) -> list[Operator]:
    """The nodes that gained time, largest first."""
    rows = [
        Operator(name, op_type, seconds - base[op_type, name])
        for (op_type, name), seconds in head.items()
        if (op_type, name) in base
    ]
    gone = _by_type({node: seconds for node, seconds in base.items() if node not in head})
    new = _by_type({node: seconds for node, seconds in head.items() if node not in base})
    for op_type, nodes in new.items():
        if op_type in gone:  # probably renamed, so they can only be compared as a group
            name = next(iter(nodes)) + (f" and {len(nodes) - 1} more" if len(nodes) > 1 else "")
            rows.append(Operator(name, op_type, sum(nodes.values()) - sum(gone[op_type].values())))
        else:
            rows += [Operator(name, op_type, seconds) for name, seconds in nodes.items()]
    gained = [row for row in rows if row.change > 0]
    return sorted(gained, key=lambda row: -row.change)[:MOST_LISTED]


def likely_cause(base: NodeTimes, head: NodeTimes, increase: float) -> Cause | None:
    """By type, which survives renaming. None unless one type explains much of `increase`."""
    before, after = _by_type(base), _by_type(head)
    gains = {
        kind: sum(nodes.values()) - sum(before[kind].values()) for kind, nodes in after.items()
    }
    op_type = max(gains, key=gains.__getitem__, default=None)
    if op_type is None or increase <= 0 or gains[op_type] < LEAST_SHARE * increase:
        return None
    new_nodes = max(len(after[op_type]) - len(before[op_type]), 0)
    return Cause(op_type, new_nodes, gains[op_type], min(gains[op_type] / increase, 1.0))


def _by_type(times: NodeTimes) -> defaultdict[str, dict[str, float]]:
    grouped: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for (op_type, name), seconds in times.items():
        grouped[op_type][name] = seconds
    return grouped
