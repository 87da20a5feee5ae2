"""What each call stack gained, without the tracer's overhead and the noise of a process."""

import difflib
from dataclasses import replace

from bot.results.grouping import grouped
from bot.results.stacks import Cost, Stack, Stacks

BRIEF = 5
"""Up to so many times the tracer's least overhead, most of an event's time may be the tracer's."""
LEAST_REAL, MOST_REAL = 0.02, 0.7
WEIGHT_OF_TOTAL = 0.01
NOISE, NOISE_OF_BRIEF = 0.05, 1.0
"""By how much two processes can differ on the same line. Cold caches double a brief one."""


class Gains:
    """Lines are compared by their text first, so code that only moved gains nothing."""

    def __init__(self, base: Stacks, head: Stacks, usual: float, increase: float) -> None:
        """`usual` is the base's cost without the tracer."""
        self._brief = BRIEF * head.overhead
        lines = []
        for stacks in grouped((s[-1].source or s[-1], s) for s in base.costs | head.costs).values():
            costs = [(base.costs.get(s, Cost()), head.costs.get(s, Cost())) for s in stacks]
            before, after = map(Cost.total, zip(*costs, strict=True))
            moves = {s: b.amount - a.amount for s, (a, b) in zip(stacks, costs, strict=True)}
            lines.append((before, self._without_noise(before, after), moves))
        self._real = self._fit([line[:2] for line in lines], usual, increase)
        self.by_stack: dict[Stack, float] = {}
        for before, after, moves in lines:
            gain = self.real(after) - self.real(before)
            alike = {stack: move for stack, move in moves.items() if move * gain > 0}
            whole = sum(alike.values())
            self.by_stack |= {stack: gain * move / whole for stack, move in alike.items()}

    def real(self, cost: Cost) -> float:
        """Without the tracer."""
        return cost.amount - self._in_brief(cost) * (1 - self._real)

    def _in_brief(self, cost: Cost) -> float:
        return min(cost.amount, self._brief * cost.events)

    def _without_noise(self, before: Cost, after: Cost) -> Cost:
        more = after.events / before.events if before.events else 1.0
        expected = after._replace(amount=before.amount * more)
        noise = NOISE * expected.amount + NOISE_OF_BRIEF * self._in_brief(expected)
        return expected if abs(after.amount - expected.amount) < noise else after

    def _fit(self, lines: list[tuple[Cost, Cost]], usual: float, increase: float) -> float:
        """The part of brief events that is real: by least squares, what the verdict measured."""
        before, after = (sum(line[side].amount for line in lines) for side in (0, 1))
        brief, brief_after = (sum(self._in_brief(line[side]) for line in lines) for side in (0, 1))
        if not brief + brief_after:
            return 1.0
        added = (brief_after - brief) / increase
        lacking = 1 - (after - before) / increase + added
        total, total_lacking = brief / usual, 1 - (before - brief) / usual
        fitted = added * lacking + WEIGHT_OF_TOTAL * total * total_lacking
        return min(max(fitted / (added**2 + WEIGHT_OF_TOTAL * total**2), LEAST_REAL), MOST_REAL)


def aligned(base: Stacks, head: Stacks) -> Stacks:
    """The base, in which each edited line stands for the head's that is most like it."""
    fresh = grouped((frame[:2], frame) for frame in sorted(head.edited))
    twins = {}
    for frame in base.edited:
        sources = {each.source: each for each in fresh.get(frame[:2], [])}
        for source in difflib.get_close_matches(frame.source, sources, 1):
            twins[frame] = sources[source]
    renamed = grouped((tuple(twins.get(f, f) for f in s), cost) for s, cost in base.costs.items())
    costs = {stack: Cost.total(own) for stack, own in renamed.items()}
    return replace(base, costs=costs, edited=base.edited | frozenset(twins.values()))
