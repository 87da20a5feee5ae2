"""github-action-benchmark's custom JSON."""

from collections.abc import Iterator

from bot.formats.json_models import JsonModel, Name, Quotable
from bot.formats.quantities import quantity
from bot.formats.samples import measured
from bot.results.other_tools import Result

SIGNS = ["0.name 0.value"]


class Entry(JsonModel):
    name: Name
    unit: str
    value: Quotable | None


def read(file: list[Entry]) -> Iterator[Result]:
    for entry in file:
        kind = quantity(entry.unit)
        if kind.metric == "memory":  # used or free: only the workflow knows which
            kind = kind._replace(higher_is_better=None)
        yield measured(entry.name, kind, stated={"median": entry.value})
