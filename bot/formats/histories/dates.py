"""A column of dates, as programs write them and as spreadsheets save them again."""

import contextlib
import datetime
import functools
import itertools
import re
from collections.abc import Callable

DAYS = ("%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
GIT = "%a %b %d %H:%M:%S %Y %z"
Parser = Callable[[str], datetime.datetime]


def read_dates(cells: list[str]) -> list[str] | None:
    """In ISO 8601 and UTC. None unless there is just one way to read the whole column."""
    distinct = set(cells) - {""}
    if (dates := _read_all(_standard, distinct)) is None:
        spellings = [GIT, *map("".join, itertools.product(DAYS, CLOCKS))]
        parsers = (functools.partial(_spelled, spelling) for spelling in spellings)
        readings = [found for parser in parsers if (found := _read_all(parser, distinct))]
        if not readings or readings[0] != readings[-1]:
            return None
        dates = readings[0]
    return [dates.get(cell, "") for cell in cells]


def _read_all(parse: Parser, cells: set[str]) -> dict[str, str] | None:
    with contextlib.suppress(ValueError, OverflowError):
        return {cell: written(parse(cell)) for cell in cells}
    return None


def written(time: datetime.datetime) -> str:
    time = time.replace(tzinfo=time.tzinfo or datetime.UTC)
    return time.astimezone(datetime.UTC).isoformat(timespec="milliseconds")


def _standard(cell: str) -> datetime.datetime:
    if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", cell):  # seconds or milliseconds since 1970
        return datetime.datetime.fromtimestamp(int(cell[:10]), datetime.UTC)
    return datetime.datetime.fromisoformat(cell)


def _spelled(spelling: str, cell: str) -> datetime.datetime:
    return datetime.datetime.strptime(cell, spelling)
