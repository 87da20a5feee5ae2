"""The hidden first line of a comment: whose it is, and what later runs must know."""

import itertools
import re
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from bot.publish.acceptance import Sizes, digest

MOST_SIZES = 2200


@dataclass(frozen=True)
class State:
    run: tuple[int, int] = (0, 0)
    """The workflow run and its attempt. Later ones have larger numbers."""
    head: str = ""
    label: int = 0
    """The event that added the label, and so fixed `accepted`."""
    accepted: Sizes = field(default_factory=dict)
    open: Sizes = field(default_factory=dict)


ADAPTER = TypeAdapter(State)


def start(config: str, job: str | None = None) -> str:
    """Each config has its own comment, as has each job that names itself. None matches any job."""
    return f"<!-- laggard {digest(config)} " + ("" if job is None else f"{digest(job)} ")


def write(beginning: str, state: State) -> str:
    accepted = dict(itertools.islice(state.accepted.items(), MOST_SIZES - 200))
    still_open = dict(itertools.islice(state.open.items(), MOST_SIZES - len(accepted)))
    kept = replace(state, accepted=accepted, open=still_open)
    return f"{beginning}{ADAPTER.dump_json(kept).decode()} -->"


def read(body: str | None) -> State:
    """Blank if there is no comment, or someone has edited the line."""
    found = re.match(r"<!-- laggard \w+ \w+ (.*) -->", body or "")
    try:
        return ADAPTER.validate_json(found[1] if found else "{}")
    except ValueError:
        return State()


def newest(bodies: list[str]) -> str | None:
    """Of equals, the first."""

    def rank(body: str) -> tuple[tuple[int, int], bool]:
        state = read(body)
        return state.run, bool(state.open)

    return max(bodies, key=rank, default=None)
