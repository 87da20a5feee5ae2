"""github-action-benchmark's custom JSON. Its workflow names the direction, so the file may not."""

from typing import Any

from bot.formats.quantities import quantity
from bot.formats.samples import measured
from bot.formats.shapes import Name, Quotable, Shape, first_keys, shaped
from bot.model.results import Session


class Entry(Shape):
    name: Name
    unit: str
    value: Quotable | None


def recognises(document: Any) -> bool:
    return {"name", "value"} <= first_keys(document)


def read(document: Any) -> Session:
    entries = shaped(list[Entry], document)
    return Session(
        [measured(e.name, quantity(e.unit), stated={"median": e.value}) for e in entries]
    )
