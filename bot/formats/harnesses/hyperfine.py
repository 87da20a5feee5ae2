"""What `hyperfine --export-json` writes."""

from collections.abc import Iterator
from typing import Any

from bot.formats.json_shapes import Name, Number, Shape, first_keys, member, shaped
from bot.formats.quantities import quantity
from bot.formats.samples import SECONDS, failed, measured, named
from bot.results.other_tools import Result, Session

SUMMARY = {"median", "mean", "stddev", "min", "max"}


class Entry(Shape):
    command: Name
    median: Number | None = None
    mean: Number | None = None
    stddev: Number | None = None
    min: Number | None = None
    max: Number | None = None
    user: Number | None = None
    system: Number | None = None
    times: list[Number] | None = None
    memory_usage_byte: list[Number] | None = None
    exit_codes: list[int | None] = []
    """None for a run that a signal ended."""


class File(Shape):
    results: list[Entry]


def recognises(document: Any) -> bool:
    return "command" in first_keys(member(document, "results"))


def read(document: Any) -> Session:
    return Session([r for entry in shaped(File, document).results for r in _results(entry)])


def _results(entry: Entry) -> Iterator[Result]:
    name = entry.command
    if codes := [code for code in entry.exit_codes if code != 0]:
        how = "a signal" if codes[0] is None else f"exit code {codes[0]}"
        reason = f"{len(codes)} of {len(entry.exit_codes)} runs failed, the first with {how}."
        yield failed(name, reason, count=len(codes))
        return
    yield measured(name, SECONDS, entry.times or (), entry.model_dump(include=SUMMARY))
    if entry.user is not None and entry.system is not None:
        yield measured(name, named("cpu_time", "s"), stated={"mean": entry.user + entry.system})
    if entry.memory_usage_byte:
        # Not as its peak: hyperfine gives the largest of all the commands that it has run so far.
        yield measured(name, quantity("B"), entry.memory_usage_byte)
