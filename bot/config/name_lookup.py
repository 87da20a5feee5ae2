"""From the name of a result to the case that it belongs to."""

import functools
from collections.abc import Callable, Iterable, Sequence

from bot.config.cases import Case


def renaming(cases: Sequence[Case]) -> Callable[[str], str]:
    """From any name that a case or a part has had to the one that it has now."""
    renamed = {former: case.name for case in cases for former in case.names[1:]}
    renamed |= {case.name: case.name for case in cases}

    @functools.cache
    def present_name(name: str) -> str:
        known = (start for start in reversed(starts(name)) if start in renamed)
        return next((renamed[start] + name[len(start) :] for start in known), name)

    return present_name


def ownership(cases: Sequence[Case]) -> Callable[[str], Case | None]:
    """From a name to the case that it is, or is a part of."""
    whole = {case.name: case for case in cases}

    def owner(name: str) -> Case | None:
        candidates = (whole[start] for start in reversed(starts(name)) if start in whole)
        return next((case for case in candidates if case.covers(name)), None)

    return owner


def owners(names: Iterable[str], cases: Sequence[Case]) -> dict[str, Case]:
    owner = ownership(cases)
    return {name: case for name in names if (case := owner(name))}


def starts(name: str) -> list[str]:
    """The names that it may be a part of, shortest first, and then itself."""
    return [name[:index] for index, char in enumerate(name) if char == "["] + [name]
