"""What `hyperfine --export-json` writes."""

from collections.abc import Iterator
from typing import Any

from bot.formats.json_models import JsonModel, Name, Number, Summary
from bot.formats.quantities import quantity
from bot.formats.samples import SECONDS, failed, measured, named, with_parameters
from bot.results.other_tools import Result

SIGNS = ["results.0.command"]


class Entry(Summary):
    command: Name
    parameters: dict[str, Any] | None = None
    user: Number | None = None
    system: Number | None = None
    times: list[Number] | None = None
    memory_usage_byte: list[Number] | None = None
    exit_codes: list[int | None] = []
    """None for a run that a signal ended."""


class File(JsonModel):
    results: list[Entry]


def read(file: File) -> list[Result]:
    return [with_parameters(r, entry.parameters) for entry in file.results for r in _results(entry)]


def _results(entry: Entry) -> Iterator[Result]:
    name = entry.command
    if codes := [code for code in entry.exit_codes if code != 0]:
        how = "a signal" if codes[0] is None else f"exit code {codes[0]}"
        reason = f"{len(codes)} of {len(entry.exit_codes)} runs failed, the first with {how}."
        yield failed(name, reason, count=len(codes))
        return
    yield measured(name, SECONDS, entry.times or (), entry.stated)
    if entry.user is not None and entry.system is not None:
        yield measured(name, named("cpu_time", "s"), stated={"mean": entry.user + entry.system})
    if entry.memory_usage_byte:
        # Not as its peak: hyperfine gives the largest of all the commands that it has run so far.
        yield measured(name, quantity("B"), entry.memory_usage_byte)
