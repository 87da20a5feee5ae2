"""github-action-benchmark's custom JSON."""

from typing import Any

from bot.formats.json_shapes import Name, Quotable, Shape, first_keys, shaped
from bot.formats.quantities import quantity
from bot.formats.samples import measured
from bot.results.other_tools import Result, Session


class Entry(Shape):
    name: Name
    unit: str
    value: Quotable | None


def recognises(document: Any) -> bool:
    return {"name", "value"} <= first_keys(document)


def read(document: Any) -> Session:
    return Session([_result(entry) for entry in shaped(list[Entry], document)])


def _result(entry: Entry) -> Result:
    kind = quantity(entry.unit)
    if kind.metric == "memory":  # used or free: only the workflow knows which
        kind = kind._replace(higher_is_better=None)
    return measured(entry.name, kind, stated={"median": entry.value})
