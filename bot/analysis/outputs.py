"""Whether the head still computes what the base did."""

import math
from collections.abc import Iterator

from bot.model.behaviour import Inspection, Output, Value

FARTHEST = 1e9
MORE_OFTEN = 2
"""A value that the base gives too, such as a mask's -infinity, is new only beyond this factor."""


def differences(base: Inspection, head: Inspection) -> list[Output]:
    """Worst first. An output that the head adds is a difference only if it is not finite."""
    found = []
    for before, after in _twins(base, head, "outputs"):
        usual, now = (value.non_finite if value else {} for value in (before, after))
        new = [kind for kind, share in now.items() if share > MORE_OFTEN * usual.get(kind, 0)]
        distance = None
        if before and after:
            gap = base.gaps.get(before.name) if base.twins else head.gaps.get(after.name)
            distance = gap and _distance(gap, before.largest)
        if (named := after or before) and (new or (before and distance != 0)):
            found.append(Output(named.name, distance, new))
    return sorted(found, key=lambda each: (not each.new_values, -(each.distance or math.inf)))


def signatures(base: Inspection, head: Inspection) -> list[tuple[str, str]]:
    changed = []
    for part in ("inputs", "outputs"):
        for twins in _twins(base, head, part):
            before, after = (f"{part[:-1]} {each.signature}" if each else "" for each in twins)
            changed += [(before, after)] if before != after else []
    return changed


def is_wrong(output: Output, tolerance: float | None) -> bool:
    """What cannot be compared is within no tolerance."""
    if output.new_values or tolerance is None:
        return bool(output.new_values)
    return output.distance is None or output.distance > tolerance


def _distance(gap: float, largest: float) -> float:
    """1 where there is no scale to measure by."""
    return min(gap / largest, FARTHEST) if largest and math.isfinite(gap) else 1.0


def _twins(
    base: Inspection, head: Inspection, part: str
) -> Iterator[tuple[Value | None, Value | None]]:
    on_base = head.twins.get(part) or {new: old for old, new in base.twins.get(part, {}).items()}
    left: dict[str | None, Value] = {value.name: value for value in getattr(base, part)}
    for value in getattr(head, part):
        yield left.pop(on_base.get(value.name), None), value
    yield from ((value, None) for value in left.values())
