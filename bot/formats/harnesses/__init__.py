"""Which tool wrote a text, and the results in it.

Each name in FORMATS has a module here, whose `read` gives a session or just its results. A module
for text has a pattern SIGN. One for JSON has SIGNS, each of paths that the document must all have,
and `read` gets the document validated as the type of its parameter `file`.
"""

import re
from collections import Counter
from dataclasses import replace
from importlib import import_module
from typing import Any

from bot.config.values import FORMATS
from bot.errors import FormatError
from bot.formats import namesakes
from bot.formats.json_models import validated
from bot.formats.text import documents
from bot.results.other_tools import Result, Session

COLOUR = re.compile(r"\x1b\[[\d;]*m")
READERS = {name: import_module(f"{__name__}.{name.replace('-', '_')}") for name in FORMATS}
TEXT_FORMATS = [name for name in FORMATS if hasattr(READERS[name], "SIGN")]
JSON_FORMATS = [name for name in FORMATS if name not in TEXT_FORMATS]


def read_results(text: str, format: str | None = None) -> list[Result]:
    """Never empty. A FormatError's message is to follow "Cannot read X: " and take a full stop."""
    return read_session(text, format)[1].results


def read_session(text: str, format: str | None = None) -> tuple[str, Session]:
    """The format and the session. Log lines may surround the results."""
    text = COLOUR.sub("", text.removeprefix("\ufeff"))
    if not text.strip():
        raise FormatError("it is empty. Check that a benchmark ran, and where it writes")
    found = _sessions(text, format)
    sessions = [session for name, session in found if name == (format or found[0][0])]
    if found and not sessions:
        raise FormatError(f'it holds {found[0][0]} results. Set format = "{found[0][0]}"')
    if not any(session.results for session in sessions):
        *others, last = JSON_FORMATS + TEXT_FORMATS
        raise FormatError(
            f"it has no {format} results. Check that a benchmark ran, and where it writes"
            if format
            else f"it has no results in a known format: {', '.join(others)} or {last}"
        )
    return format or found[0][0], _joined(sessions)


def _sessions(text: str, format: str | None) -> list[tuple[str, Session]]:
    for name in TEXT_FORMATS:
        is_likely = name == format if format else READERS[name].SIGN.search(text)
        if is_likely and (session := READERS[name].read(text)):
            return [(name, session)]
    return [pair for document in documents(text) if (pair := _read_json(document))]


def _read_json(document: Any) -> tuple[str, Session] | None:
    for name in JSON_FORMATS:
        reader = READERS[name]
        if any(all(_has(document, path) for path in sign.split()) for sign in reader.SIGNS):
            found = reader.read(validated(reader.read.__annotations__["file"], document))
            return name, found if isinstance(found, Session) else Session(list(found))
    return None


def _has(document: Any, path: str) -> bool:
    """A path is like `results.0.command`, or like `schema=v` for a value that starts with v."""
    steps, _, start = path.partition("=")
    try:
        for step in steps.split("."):
            document = document[0 if step == "0" else step]
    except (LookupError, TypeError):
        return False
    return not start or str(document).startswith(start)


def _joined(sessions: list[Session]) -> Session:
    """A command may run several programs. Entries that share a name are told apart, not mixed."""
    results: list[Result] = []
    seen: Counter[str] = Counter()
    for session in sessions:
        # What an earlier one had is dropped, as hyperfine exports all again after each command.
        own: Counter[str] = Counter()
        for result in session.results:
            own[key := repr(result) if sessions[1:] else ""] += 1
            if own[key] > seen[key]:
                seen[key] += 1
                results.append(result)
    results, shared = namesakes.told_apart(results)
    notes = list(dict.fromkeys(note for session in sessions for note in session.notes))
    return replace(sessions[0], results=results, notes=notes + shared)
