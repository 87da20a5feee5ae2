"""Tells apart results that share a name, and never by their position in a file."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bot.results.grouping import grouped
from bot.results.other_tools import Result

RANKED = re.compile(r" #\d+ of \d+$")
NOTE = (
    "Some results share a name, so they are matched by rank, the smallest value first. "
    "Two that trade places would go unseen. Give each its own name."
)


def ranked(name: str, values: Sequence[float | None], count: int) -> list[str]:
    """A name for each value, of `count` results in all.

    A rank can only get worse if some result did. That fails where one is added or removed, so the
    count is part of the name.
    """
    if count == 1:
        return [name]
    order = sorted(range(len(values)), key=lambda i: math.inf if (v := values[i]) is None else v)
    ranks = {index: rank for rank, index in enumerate(order, 1)}
    return [f"{name} #{ranks[index]} of {count}" for index in range(len(values))]


def told_apart(results: Sequence[Result]) -> tuple[list[Result], list[str]]:
    """By their parameters, or else by rank, with a note. A name that is unique stays."""
    given = grouped((result.name, set(result.parameters.items())) for result in results)
    common = {name: set.intersection(*each) for name, each in given.items()}
    named = [
        replace(
            r, name=_with(r.name, r.parameters.items() - common[r.name]), family=r.family or r.name
        )
        for r in results
    ]
    alike = grouped(((result.name, result.metric), result) for result in named)
    counts = defaultdict[str, int](int)
    for (name, _), group in alike.items():
        counts[name] = max(counts[name], len(group))
    apart = [
        replace(result, name=own)
        for (name, _), group in alike.items()
        for result, own in zip(
            group, ranked(name, [each.value for each in group], counts[name]), strict=True
        )
    ]
    return apart, [NOTE] if any(count > 1 for count in counts.values()) else []


def matched(base: Mapping[str, Result], head: Mapping[str, Result]) -> dict[str, str]:
    """The names that the base's results take, so that one name has one set of parameters.

    A name shows parameters only where its own file needs them, so the sides' names may differ.
    """
    old, new = ({(r.family, key) for r in s.values() for key in r.parameters} for s in (base, head))
    of_base, of_head = (
        grouped((_key(r, old & new), n) for n, r in s.items()) for s in (base, head)
    )
    names = {
        own[0]: of_head[key][0]
        for key, own in of_base.items()
        if key[1] and len(own) == len(of_head.get(key, ())) == 1
    }
    claimed = set(names.values())
    for name in base.keys() & head.keys() - names.keys():
        own, other = base[name].parameters, head[name].parameters
        if name in claimed or (own and other and own != other):
            names[name] = _with(base[name].family or name, own.items() or [("side", "base")])
    return names


def _key(result: Result, shared: set[tuple[str, str]]) -> tuple[str, frozenset[tuple[str, str]]]:
    """By the parameters that both sides have, as one may have gained or lost some."""
    known = (item for item in result.parameters.items() if (result.family, item[0]) in shared)
    return result.family, frozenset(known)


def _with(name: str, parameters: Iterable[tuple[str, str]]) -> str:
    written = ", ".join(f"{key}={value}" for key, value in sorted(parameters))
    return f"{name} ({written})" if written else name
