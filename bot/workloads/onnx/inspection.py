"""One more call in the first processes that a case's sides were measured in."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.config import Case
from bot.errors import BenchmarkError
from bot.process.sampler import Contender
from bot.results.outputs import Inspection, Placed, Value


@dataclass
class _Visits:
    exchange: str
    shapes: dict[str, object] = field(default_factory=dict)
    found: dict[str, Inspection] = field(default_factory=dict)
    error: BenchmarkError | None = None


class Inspector:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._visits: dict[str, _Visits] = {}

    def visit(self, case: Case, side: str, contender: Contender) -> None:
        if not side or not case.is_model:
            return
        visits, shapes = self._visits.get(case.name), contender.loaded["shapes"]
        # A side may have been given other shapes since, to match the other side.
        if visits is None or visits.shapes.get(side, shapes) != shapes:
            visits = self._visits[case.name] = _Visits(tempfile.mkdtemp(dir=self._scratch))
        if side in visits.shapes or visits.error:
            return
        visits.shapes[side] = shapes
        try:
            visits.found[side] = inspection_of(contender.ask("inspect", exchange=visits.exchange))
        except BenchmarkError as error:
            visits.error = error
        if visits.error or len(visits.found) == 2:
            shutil.rmtree(visits.exchange)

    def found(self, case: Case) -> tuple[Inspection, Inspection] | None:
        """The base's and the head's. None unless both sides have run."""
        visits = self._visits.get(case.name)
        if visits and visits.error:
            raise visits.error
        if not visits or len(visits.found) < 2:
            return None
        return visits.found["base"], visits.found["head"]


def inspection_of(reply: dict[str, Any]) -> Inspection:
    typed = {part: [Value(**value) for value in reply[part]] for part in ("inputs", "outputs")}
    nodes = reply["nodes"] and [Placed(**node) for node in reply["nodes"]]
    return Inspection(**{**reply, **typed, "nodes": nodes})
