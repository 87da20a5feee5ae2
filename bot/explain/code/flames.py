"""A pair of profiles as the boxes of a differential flame graph."""

from collections.abc import Iterator

from bot.explain.code.blame import Blame
from bot.results.code_cause import Flame
from bot.results.grouping import grouped
from bot.results.stacks import Stack

NARROWEST, DEEPEST, MOST = 0.004, 60, 1000


def boxes(blame: Blame) -> list[Flame]:
    head = blame.head
    amounts = {stack: blame.real(cost) for stack, cost in head.costs.items()}
    least = NARROWEST * sum(amounts.values())

    def below(stacks: list[Stack], depth: int) -> Iterator[Flame]:
        callees = grouped((stack[depth], stack) for stack in stacks if len(stack) > depth)
        for frame, own in sorted(callees.items()):
            amount = sum(amounts.get(stack, 0.0) for stack in own)
            if amount > least and depth < DEEPEST:
                place = f" {frame.file}:{head.numbers[frame]}" * bool(frame.file)
                change = sum(blame.gains.get(stack, 0.0) for stack in own)
                yield Flame(depth, frame.function + place, amount, change)
                yield from below(own, depth + 1)

    found = list(below(list(amounts | blame.gains), 0))
    # A caller is at least as wide as what it calls, so no box loses its caller.
    cut = max(sorted((flame.head for flame in found), reverse=True)[MOST:], default=0.0)
    return [flame for flame in found if flame.head > cut]
