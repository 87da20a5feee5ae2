"""Which cases a job of a matrix measures."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from bot.config.cases import Case
from bot.results.matrix import Job
from bot.results.short_hash import digest


def assign(cases: list[Case], only: Sequence[str], job: Job) -> tuple[list[Case], Job]:
    """The job's cases, and the job with what a merge must know of them."""
    # Shuffled before they are dealt, or one shard could get the largest size of every sweep.
    deck = sorted((case.name for case in cases if not _is_spread(case)), key=digest)
    hand = set(deck[job.shard - 1 :: job.shards])
    own = [
        case if case.name in hand else replace(case, shard=(job.shard, job.shards))
        for case in cases
        if case.name in hand or _is_spread(case)
    ]
    plan = digest(json.dumps(sorted((case.name, case.definition) for case in cases)))
    settings = {case.name: {k: _written(k, v) for k, v in case.choices.items()} for case in own}
    return own, replace(job, only=tuple(sorted(set(only))), plan=plan, settings=settings)


def _written(key: str, value: object) -> str:
    """A command line may hold a password, and reports are passed around."""
    text = json.dumps(value, sort_keys=True, default=str)
    return digest(text) if key == "command" else text


def _is_spread(case: Case) -> bool:
    """A folder or a pattern may be most of the work. A harness runs whole, whatever is wanted."""
    settings = case.benchmark
    has_many_inputs = settings.inputs and not re.fullmatch(r"(?i)[^*?]*\.np[yz]", settings.inputs)
    return bool(settings.names_many_models or has_many_inputs) and not case.picked
