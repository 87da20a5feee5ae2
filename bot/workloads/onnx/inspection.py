"""One more call in the first processes that a case's sides were measured in."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.errors import BenchmarkError
from bot.process.turns import Sampler
from bot.results.outputs import Inspection, Placed, Value


@dataclass
class Inspector:
    """For one case."""

    scratch: Path
    _exchange: str = ""
    _shapes: dict[str, object] = field(default_factory=dict)
    _found: dict[str, Inspection] = field(default_factory=dict)
    _error: BenchmarkError | None = None

    def visit(self, side: str, sampler: Sampler) -> None:
        shapes = sampler.loaded["shapes"]
        # A side may have been given other shapes since, to match the other side.
        if not self._exchange or self._shapes.get(side, shapes) != shapes:
            self._exchange = tempfile.mkdtemp(dir=self.scratch)
            self._shapes, self._found, self._error = {}, {}, None
        if side in self._shapes or self._error:
            return
        self._shapes[side] = shapes
        try:
            reply = sampler.worker.ask("inspect", exchange=self._exchange)
            self._found[side] = inspection_of(reply)
        except BenchmarkError as error:
            self._error = error
        if self._error or len(self._found) == 2:
            shutil.rmtree(self._exchange)

    def found(self) -> tuple[Inspection, Inspection] | None:
        if self._error:
            raise self._error
        return (self._found["base"], self._found["head"]) if len(self._found) == 2 else None


def inspection_of(reply: dict[str, Any]) -> Inspection:
    typed = {part: [Value(**value) for value in reply[part]] for part in ("inputs", "outputs")}
    nodes = reply["nodes"] and [Placed(**node) for node in reply["nodes"]]
    return Inspection(**{**reply, **typed, "nodes": nodes})
