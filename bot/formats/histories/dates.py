"""A column of dates, as programs write them and as spreadsheets save them again."""

import contextlib
import datetime
import re

DAY_AND_MONTH = re.compile(r"(?<![\d:])(\d\d?)([-/. ]+)\d\d?[-/. ]+\d{4}")
NO_DATE = datetime.datetime(1, 1, 31)


def read_dates(cells: list[str]) -> list[str] | None:
    """In ISO 8601 and UTC. None unless there is just one way to read the whole column."""
    distinct, readings = set(cells) - {""}, []
    for is_day_first in (True, False) if any(map(DAY_AND_MONTH.search, distinct)) else [False]:
        with contextlib.suppress(ValueError, OverflowError):
            readings.append({cell: written(_read(cell, is_day_first)) for cell in distinct})
    if not readings or readings[0] != readings[-1]:
        return None
    return [readings[0].get(cell, "") for cell in cells]


def written(time: datetime.datetime) -> str:
    time = time.replace(tzinfo=time.tzinfo or datetime.UTC)
    return time.astimezone(datetime.UTC).isoformat(timespec="milliseconds")


def _read(cell: str, is_day_first: bool) -> datetime.datetime:
    if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", cell):  # seconds or milliseconds since 1970
        return datetime.datetime.fromtimestamp(int(cell[:10]), datetime.UTC)
    with contextlib.suppress(ValueError):
        return datetime.datetime.fromisoformat(cell)
    from dateutil import parser  # 10 ms, which ISO dates are spared

    numbers = DAY_AND_MONTH.search(cell)
    is_day_first = bool(numbers and (is_day_first or "." in numbers[2]))
    cell = re.sub(r"(GMT|UTC)(?=[-+])", "", cell)  # dateutil takes GMT+1 for an hour behind
    time = parser.parse(cell, default=NO_DATE, dayfirst=is_day_first, tzinfos=_offset)
    # It also fills in what is missing, and swaps a day and a month that do not fit.
    is_whole = {time.year, time.day} <= set(map(int, re.findall(r"\d+", cell)))
    if not is_whole or (numbers and int(numbers[1]) != (time.day if is_day_first else time.month)):
        raise ValueError(cell)
    return time


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:  # a name such as CST stands for several
        raise ValueError(zone)
    return seconds
