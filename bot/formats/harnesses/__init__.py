"""Which tool wrote a text, and the results in it."""

import re
from collections import Counter
from dataclasses import replace
from types import ModuleType
from typing import Any

from bot.errors import FormatError
from bot.formats import csv_results
from bot.formats.csv_table import read_table
from bot.formats.harnesses import (
    browser_session,
    custom_json,
    go_bench,
    google_benchmark,
    hyperfine,
    inference_profile,
    pyperf,
    pytest_benchmark,
    trtexec,
)
from bot.formats.text import documents
from bot.results.other_tools import Result, Session

COLOUR = re.compile(r"\x1b\[[\d;]*m")
JSON_READERS: dict[str, ModuleType] = {
    "pytest-benchmark": pytest_benchmark,
    "google-benchmark": google_benchmark,
    "hyperfine": hyperfine,
    "pyperf": pyperf,
    "trtexec": trtexec,
    "github-action-benchmark": custom_json,
    "browser-session": browser_session,
    "inference-profile": inference_profile,
}


def read_results(text: str, format: str | None = None) -> list[Result]:
    """Never empty. A FormatError's message is to follow "Cannot read X: " and take a full stop."""
    return read_session(text, format)[1].results


def read_session(text: str, format: str | None = None) -> tuple[str, Session]:
    """The format and the session. Log lines may surround the results."""
    text = COLOUR.sub("", text.removeprefix("\ufeff"))
    if not text.strip():
        raise FormatError("it is empty. Check that a benchmark ran, and where it writes")
    if format == "go-bench" or (not format and go_bench.SIGN.search(text)):
        found = [("go-bench", go_bench.read(text))]
    elif format in (None, "csv") and (table := read_table(text)):
        found = [("csv", csv_results.read(table))]
    else:
        found = [pair for document in documents(text) if (pair := _read_json(document))]
    sessions = [session for name, session in found if name == (format or found[0][0])]
    if found and not sessions:
        raise FormatError(f'it holds {found[0][0]} results. Set format = "{found[0][0]}"')
    if not any(session.results for session in sessions):
        raise FormatError(
            f"it has no {format} results. Check that a benchmark ran, and where it writes"
            if format
            else f"it has no results in a known format: {', '.join(JSON_READERS)}, go-bench or csv"
        )
    return format or found[0][0], _joined(sessions)


def _read_json(document: Any) -> tuple[str, Session] | None:
    for name, reader in JSON_READERS.items():
        if reader.recognises(document):
            return name, reader.read(document)
    return None


def _joined(sessions: list[Session]) -> Session:
    """A command may run several programs. Entries that share a name are numbered, not mixed."""
    seen: Counter[tuple[str, str]] = Counter()
    results: dict[tuple[str, str], Result] = {}
    for result in (result for session in sessions for result in session.results):
        key = result.name, result.metric
        # An equal one is dropped, as hyperfine exports everything again after each command.
        if results.setdefault(key, result) != result:
            seen[key] += 1
            name = f"{result.name} #{seen[key] + 1}"
            results[name, result.metric] = replace(result, name=name)
    notes = list(dict.fromkeys(note for session in sessions for note in session.notes))
    return replace(sessions[0], results=list(results.values()), notes=notes)
