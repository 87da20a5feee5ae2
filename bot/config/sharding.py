"""Which cases a job of a matrix measures."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from bot.config.cases import Case
from bot.model.job import Job


def assign(cases: list[Case], only: Sequence[str], job: Job) -> tuple[list[Case], Job]:
    """The job's cases, and the job with what a merge must know of them."""
    # Shuffled before they are dealt, or one shard could get the largest size of every sweep.
    deck = sorted((case.name for case in cases), key=_digest)
    hand = set(deck[job.shard - 1 :: job.shards])
    own = [case for case in cases if case.name in hand]
    plan = _digest(json.dumps(sorted((case.name, case.definition) for case in cases)))[:12]
    settings = {
        case.name: {k: json.dumps(v, sort_keys=True, default=str) for k, v in case.choices.items()}
        for case in own
    }
    return own, replace(job, only=tuple(sorted(set(only))), plan=plan, settings=settings)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
