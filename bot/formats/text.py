"""A file of results as text, and the JSON in it."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bot.errors import FormatError

MOST_BYTES = 256_000_000
# pytest ends its line of progress only after the JSON.
OPENING = re.compile(r'(?:^[ \t]*|(?<=[].F]))(?=\{\s*"|\[\s*\{\s*")', re.MULTILINE)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in any complaint about it."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"Cannot read {path}: {error}.") from None
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from None


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        if path.stat().st_size > MOST_BYTES or len(data := file.read(MOST_BYTES + 1)) > MOST_BYTES:
            raise FormatError(f"it is past the limit of {MOST_BYTES:,} bytes. Split it")
    return data


def decode(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise FormatError("it is not UTF-8 text. Unpack it, or save it as UTF-8") from None


def documents(text: str) -> Iterator[Any]:
    """Each JSON object or list of objects that starts a line, as harnesses print logs too."""
    end = 0
    while opening := OPENING.search(text, end):
        document, end = document_at(text, opening.end())
        yield document


def document_at(text: str, start: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder(object_pairs_hook=_unambiguous).raw_decode(text, start)
    except RecursionError:
        raise FormatError("its JSON is nested too deeply. Name the right file") from None
    except ValueError as error:
        raise FormatError(f"its JSON is broken or cut short: {error}. Write it again") from None


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        for key, value in pairs:
            if table[key] != value:
                raise FormatError(f"an object has two values for {key[:100]!r}. Keep one")
    return table
