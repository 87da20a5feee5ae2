"""Which line answers for each gain, in one pair of profiles."""

from collections import defaultdict

from bot.explain.code.gains import Gains, aligned
from bot.results.stacks import Frame, Stack, Stacks

MORE_OFTEN = 1.02
LEAST_NOTABLE, LEAST_RIVAL = 0.03, 0.25
BEYOND_THE_REST, LEAST_REST = 2.0, 0.05
Function = tuple[str, str]
"""A file and a name."""


class Blame:
    """Its shares are of the increase, or of all that the profiles gained if that is more."""

    def __init__(self, base: Stacks, head: Stacks, usual: float, increase: float) -> None:
        self.base, self.head = aligned(base, head), head
        self._runs = _runs(self.base), _runs(head)
        gains = Gains(self.base, head, usual, increase)
        self.gains, self.real = gains.by_stack, gains.real
        self.whole = max(sum(self.gains.values()), increase)
        self.functions = defaultdict[Function, float](float)
        self.lines = defaultdict[Frame, float](float)
        self.leaves = defaultdict[tuple[Frame, Frame], float](float)
        """By the line that answers for it, and the line where it arose."""
        for stack, gain in self.gains.items():
            if frame := self._answering(stack, gain > 0):
                self.functions[frame[:2]] += gain / self.whole
                self.lines[frame] += gain / self.whole
                self.leaves[frame, stack[-1]] += gain / self.whole
        gained = {frame: share for frame, share in self.lines.items() if share > LEAST_NOTABLE}
        same = [f for f in gained if f not in head.edited and not self._runs_more(f, True)]
        # New work changes the caches and the heap under the lines that stayed.
        has_rival = sum(gained[frame] for frame in gained if frame not in same) > LEAST_RIVAL
        for frame in same:
            if has_rival or self._is_bystander(frame):
                self.functions[frame[:2]] -= self.lines.pop(frame)

    def _is_bystander(self, frame: Frame) -> bool:
        """Whether a line that does as before may only suffer from what slows every line."""
        if self.head.threads > self.base.threads:  # they take turns with it
            return True
        # Drift is too small to be a gain, so the amounts are compared as they were traced.
        (own, rest), (own_after, rest_after) = (
            [
                sum(c.amount for stack, c in side.costs.items() if (frame in stack) is is_own)
                for is_own in (True, False)
            ]
            for side in (self.base, self.head)
        )
        if not own or rest < LEAST_REST * own:
            return False
        return own_after / own - 1 < BEYOND_THE_REST * (rest_after / rest - 1)

    def _answering(self, stack: Stack, is_head: bool) -> Frame | None:
        """The innermost edit, the outermost line that runs more, or the innermost of our own."""
        side = self.head if is_head else self.base
        own = [frame for frame in stack if frame.file in side.own or not frame.file]
        edited = [frame for frame in stack if frame in side.edited]
        busier = (frame for frame in own if self._runs_more(frame, is_head))
        return edited[-1] if edited else next(busier, own[-1] if own else None)

    def _runs_more(self, frame: Frame, is_head: bool) -> bool:
        other, own = self._runs if is_head else self._runs[::-1]
        return own[frame] > other[frame] * MORE_OFTEN


def _runs(side: Stacks) -> dict[Frame, float]:
    found = defaultdict[Frame, float](float)
    for stack, cost in side.costs.items():
        found[stack[-1]] += cost.runs
    return found
