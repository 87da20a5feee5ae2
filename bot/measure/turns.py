"""The order in which contenders run."""

import random
from collections.abc import Mapping

from bot.measure.contender import Contender
from bot.measure.schedule import Schedule


def take(plans: Mapping[Contender, Schedule]) -> None:
    for turn in range(max(plan.turns for plan in plans.values())):
        for contender in random.sample(list(plans), len(plans)):
            if turn < plans[contender].turns:
                contender.take_turn(plans[contender])


def take_in_slices(contenders: list[Contender], calls: int, seconds: float) -> None:
    """Their calls begin together. Only for work that rests while its process is stopped."""
    for _ in range(calls):
        busy = random.sample(contenders, len(contenders))
        for contender in busy:
            contender.begin_call()
        while busy:
            busy = [each for each in busy if not each.continue_call(seconds)]
