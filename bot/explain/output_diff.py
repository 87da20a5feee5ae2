"""Whether the head still computes what the base did."""

import math
from collections.abc import Iterator

from bot.results.outputs import CACHE, Inspection, Output, Value, by_importance
from bot.worker.counterparts import counterparts

FARTHEST = 1e9
MORE_OFTEN = 2
"""A value that the base gives too, such as a mask's -infinity, is new only beyond this factor."""


def differences(base: Inspection, head: Inspection) -> list[Output]:
    """The main one leads, and then the worst. One that the head adds counts only if not finite."""
    found, both = [], list(_matched(base, head, "outputs"))
    gone = [before for before, after in both if before and not after]
    for before, after in both:
        new = _new_values([before] if before else gone, after) if after else []
        distance, scale = None, 0.0
        if before and after:
            gap = base.gaps.get(before.name, head.gaps.get(after.name))
            scale = before.largest if gap and math.isfinite(gap) else 0.0
            distance = gap and (min(gap / scale, FARTHEST) if scale else 1.0)
        if (named := after or before) and (new or (before and distance != 0)):
            found.append(Output(named.name, distance, new, scale=scale))
    main = by_importance(value.name for value in head.outputs)[:1]

    def rank(each: Output) -> tuple[bool, bool, bool, float]:
        is_cache = bool(CACHE.search(each.name))
        return not each.new_values, each.name not in main, is_cache, -(each.distance or math.inf)

    return sorted(found, key=rank)


def signatures(base: Inspection, head: Inspection) -> list[tuple[str, str]]:
    changed = []
    for part in ("inputs", "outputs"):
        for both in _matched(base, head, part):
            before, after = (f"{part[:-1]} {each.signature}" if each else "" for each in both)
            old, new = ((v.name, v.type, v.axes) if v and v.axes else v for v in both)
            # The length of a dynamic axis may follow from the weights, or from chance.
            changed += [(before, after)] if before != after and old != new else []
    return sorted(changed, key=lambda both: bool(CACHE.search(max(both))))


def is_wrong(output: Output, tolerance: float | None) -> bool:
    """What cannot be compared is within no tolerance."""
    if output.new_values or tolerance is None:
        return bool(output.new_values)
    return output.distance is None or output.distance > tolerance


def _new_values(candidates: list[Value], after: Value) -> list[str]:
    """`candidates` are the base's outputs that `after` may stand for."""
    new = []
    for kind, share in after.non_finite.items():
        usual = max((value.non_finite.get(kind, 0) for value in candidates), default=0)
        if share > MORE_OFTEN * usual or share == 1 > usual:
            new.append(kind)
    return new


def _matched(
    base: Inspection, head: Inspection, part: str
) -> Iterator[tuple[Value | None, Value | None]]:
    on_base = counterparts(*([value.name for value in getattr(s, part)] for s in (head, base)))
    left: dict[str | None, Value] = {value.name: value for value in getattr(base, part)}
    for value in getattr(head, part):
        yield left.pop(on_base.get(value.name), None), value
    yield from ((value, None) for value in left.values())
