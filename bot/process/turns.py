"""The order in which contenders run."""

import random
from collections.abc import Mapping

from bot.process.sampler import Contender
from bot.process.schedule import Schedule


def take(plans: Mapping[Contender, Schedule]) -> None:
    kept = {plan: plan.kept_by_turn() for plan in plans.values()}  # the same for equal plans
    for turn in range(max(plan.turns for plan in plans.values())):
        for contender, plan in random.sample(list(plans.items()), len(plans)):
            if turn < plan.turns:
                contender.take_turn(plan, kept[plan][turn])


def take_in_slices(contenders: list[Contender], calls: int, seconds: float) -> None:
    """Their calls begin together. Only for work that rests while its process is stopped."""
    for _ in range(calls):
        busy = random.sample(contenders, len(contenders))
        for contender in busy:
            contender.begin_call()
        while busy:
            busy = [each for each in busy if not each.continue_call(seconds)]
