"""Whether the newest values of a series have left its level. docs/history.md has the reasons.

Values are logs, higher for worse. A deviation is a value less the usual one of its level.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

DIFFERENCE_TO_SIGMA = 1.4826 / math.sqrt(2)
CLEAR = 3
"""A lone value must be this many times as far out as a run, and as any earlier spike."""
NARROW, SHORTEST_NARROW_RUN = 1.5, 4
"""A step under this many thresholds needs a longer run, as it may be a lesser one, or a ramp."""
EVIDENCE_A_SIGMA, MOST_EVIDENCE_A_VALUE = 1.5, 4.0
"""In natural logs of odds. Runners have slow spells, so no single value proves much."""
ALIKE = (0.75, 2.0)
HABIT, RARE = 3, 0.005
"""After so many slow spells, a run must last so long that only this share of them would."""
SHORTEST_RAMP = 4
RAMP_EVIDENCE = 3.0
"""By how much a ramp must fit better than a step, which is the likelier shape."""


@dataclass(frozen=True)
class Rules:
    threshold: float
    window: int
    least_history: int
    sigmas: float
    floor: float = 0.0
    """The least change, in the metric's unit, that counts."""


@dataclass(frozen=True)
class Rise:
    start: int
    usual: float
    size: float
    gradual: bool = False


def find_rise(
    level: list[float], past: list[float], rules: Rules, margin: float | None
) -> Rise | None:
    """`past` holds the deviations within earlier levels, which tell of the noise too.

    `margin` is that of the newest value, where values were measured against a control.
    """
    if len(level) < 2 or max(level[-3:]) - min(level) <= rules.threshold:
        return None
    if margin is None:
        rise = _step(level, past, rules) or _drift(level, past, rules)
    else:
        rise = _paired(level, past, rules, margin)
    return rise and _shaped(rise, level, noise(past, level), rules)


def is_habit(rise: Rise, length: int, earlier: list[float]) -> bool:
    """Whether the runner often keeps to that speed for so long. `earlier` may span levels."""
    spells = _spells([value - rise.usual for value in earlier], rise.size)
    goes_on = sum(spell > 1 for spell in spells) / (len(spells) + 1)
    return len(spells) >= HABIT and goes_on ** (length - 1) > RARE and length > 1


def noise(*stretches: Sequence[float]) -> float:
    """From successive differences, which steps and drift hardly move."""
    moves = [abs(b - a) for values in stretches for a, b in itertools.pairwise(values)]
    return DIFFERENCE_TO_SIGMA * median(moves) if moves else 0.0


def _usual(level: list[float], rules: Rules) -> float:
    """Of a short level, the newer half may be the step itself."""
    return median(level if len(level) > 2 * rules.least_history else level[: len(level) // 2])


def _paired(level: list[float], past: list[float], rules: Rules, margin: float) -> Rise | None:
    """The runner's wandering has cancelled out, and a mistake costs only a rerun."""
    if max(min(level[-2:]), level[-1] - margin) - level[0] > rules.threshold:
        usual = min(level[0], _usual(level, rules))
    elif level[-1] - (usual := _usual(level, rules)) <= rules.threshold:
        return None
    if (size := level[-1] - usual) <= rules.threshold:
        return None
    start = _onset([value - usual for value in level], noise(past, level))
    while start > 1 and level[start - 1] - usual > size / 4:  # or the rerun would see only a part
        start -= 1
    jump = max(b - a for a, b in itertools.pairwise(level[start - 1 :]))
    return Rise(start, usual, size, gradual=jump < min(size / 2, rules.threshold))


def _step(level: list[float], past: list[float], rules: Rules) -> Rise | None:
    usual = _usual(level, rules)
    newest, second = level[-1] - usual, level[-2] - usual
    if newest < rules.threshold / 2 or max(level[-3:]) - usual <= rules.threshold * 0.75:
        return None
    if second <= 0 and newest < CLEAR * NARROW * rules.threshold and len(set(level)) > 2:
        return None  # a lone value, and not a clear one
    start = _onset([value - usual for value in level], noise(past, level))
    usual = median(level[:start])
    run = [value - usual for value in level[start:]]
    size = min(run) if len(run) == 2 else median(run)
    before = past + [value - usual for value in level[:start]]
    return Rise(start, usual, size) if _stands_out(run, size, before, rules) else None


def _onset(deviations: list[float], sigma: float) -> int:
    """The likeliest start of a step."""
    best, start = -math.inf, len(deviations) - 1
    for size in sorted({deviations[-1], min(deviations[-2:]), median(deviations[-3:])}):
        spread, evidence = _spread(sigma, size), 0.0
        for index in range(len(deviations) - 1, 0, -1) if size > 0 else ():
            value = deviations[index]
            weight = math.log((spread + value**2) / (spread + (value - size) ** 2))
            # A disturbance adds time, so a low value says more than a high one.
            evidence += weight if weight > 0 else 2 * weight
            if evidence > best:
                best, start = evidence, index
    return start


def _stands_out(run: list[float], size: float, before: list[float], rules: Rules) -> bool:
    count = len(run)
    if size <= rules.threshold or len(before) < 3 or len(before) + count <= rules.least_history:
        return False
    is_short = len(before) < rules.least_history
    if not any(before) and (not is_short or len(set(run)) == 1):
        return True  # an exact quantity, such as a model's size
    sigma = max(noise(before), noise(run)) if is_short else noise(before)
    if count == 1:
        return size > CLEAR * max(rules.sigmas * sigma, max(before), NARROW * rules.threshold)
    if size < NARROW * rules.threshold and count < SHORTEST_NARROW_RUN:
        return False
    if size < rules.sigmas * sigma * math.sqrt(1 / count + 1 / len(before)):
        return False
    # A slow spell like one that has come and gone before is no news.
    if any(length + 1 >= count for length in _spells(before, size)):
        return False
    spread = _spread(sigma, size)

    def density(value: float) -> float:
        """Of the noise as it was seen, with its spikes and second speeds."""
        return sum([(spread + (value - seen) ** 2) ** -2 for seen in before])

    odds = (math.log(density(value - size) / density(value)) for value in run)
    return sum(min(each, MOST_EVIDENCE_A_VALUE) for each in odds) >= EVIDENCE_A_SIGMA * rules.sigmas


def _drift(level: list[float], past: list[float], rules: Rules) -> Rise | None:
    """A level's end against its beginning, as a slow rise carries the median along."""
    count = rules.least_history
    if len(level) < 2 * count or min(recent := level[-count:]) <= (usual := median(level[:count])):
        return None
    if (size := median(recent) - usual) <= rules.threshold:
        return None
    sigma, earlier = noise(past, level), sorted(level[: len(level) // 2])
    is_new = min(recent) > earlier[len(earlier) * 3 // 4] and usual + size > earlier[-2]
    if not is_new or size < rules.sigmas * sigma:
        return None
    return Rise(_onset([value - usual for value in level], sigma), usual, size)


def _shaped(step: Rise, level: list[float], sigma: float, rules: Rules) -> Rise:
    """The ramp that leads to the newest value, if it fits better than the step."""
    spread = _spread(sigma, step.size)

    def misfit(start: int, rises: list[float]) -> float:
        usual = median(level[:start])
        expected = [0.0] * start + rises
        errors = (value - usual - rise for value, rise in zip(level, expected, strict=True))
        return sum([2 * math.log(spread + error**2) for error in errors])

    best = step
    least = misfit(step.start, [step.size] * (len(level) - step.start)) - RAMP_EVIDENCE
    for start in range(1, len(level) - SHORTEST_RAMP + 1):
        usual = median(level[:start])
        slope = median([(value - usual) / n for n, value in enumerate(level[start:], 1)])
        rises = [slope * n for n in range(1, len(level) - start + 1)]
        if slope < rules.threshold < rises[-1] and (fit := misfit(start, rises)) < least:
            best, least = Rise(start, usual, rises[-1], gradual=True), fit
    return best


def _spells(deviations: list[float], size: float) -> list[int]:
    """The lengths of those of about that size. One whose start was not seen may be an old level."""
    low, high = (size * share for share in ALIKE)
    seen = itertools.dropwhile(lambda value: value > low, deviations)
    groups = itertools.groupby(seen, key=lambda value: value > low)
    spells = (list(spell) for is_above, spell in groups if is_above)
    return [len(spell) for spell in spells if min(spell) < high]


def _spread(sigma: float, size: float) -> float:
    """Noise is taken to follow Student's t with 3 degrees of freedom. Ties can hide its scale."""
    return 3 * max(sigma, size / 10, 1e-9) ** 2
