"""Refuses to merge files that repeat or contradict each other."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from bot.errors import UsageError
from bot.results.matrix import Source

ABSENT = object()


def require_different(contents: Mapping[Source, Any]) -> None:
    """A copy that was saved anew has another hash."""
    seen: list[tuple[Source, Any]] = []
    for source, content in contents.items():
        if twin := next((other for other, earlier in seen if earlier == content), None):
            raise UsageError(f"{twin.file} and {source.file} are the same run. Give it once.")
        seen.append((source, content))


def require_alike(settings: Mapping[Source, Mapping[str, Any]]) -> None:
    """Each key must have one value among the files that have it."""
    first: dict[str, tuple[Source, Any]] = {}
    for source, own in settings.items():
        for key, value in own.items():
            other, expected = first.setdefault(key, (source, value))
            for field, one, two in _differences(key, expected, value):
                remedy = ", or name each kind of runner with --runner" * (key == "machine")
                raise UsageError(
                    f"Cannot merge {other.file} with {source.file}: {field} is {_shown(one)} in "
                    f"one and {_shown(two)} in the other. Give files that agree{remedy}."
                )


def _differences(field: str, one: Any, other: Any) -> Iterator[tuple[str, Any, Any]]:
    if one == other:
        return
    if isinstance(one, dict) and isinstance(other, dict) and field.count(".") < 10:
        for key in one | other:
            yield from _differences(f"{field}.{key}", one.get(key, ABSENT), other.get(key, ABSENT))
    else:
        yield field, one, other


def _shown(value: Any) -> str:
    return "not set" if value is ABSENT else json.dumps(value, ensure_ascii=False)[:200]
