"""A sample is one call, always on the same inputs."""

from collections.abc import Callable
from typing import Any

from ..inputs.feed import feed_for, shapes_of
from ..inputs.generated import count_tokens
from ..onnx import binding
from . import Scenario


class SingleCall(Scenario):
    def __init__(self, session: Any, job: dict[str, Any]) -> None:
        self._session, self._job = session, job
        self.feed = feed_for(session, job)
        self.calls: dict[str, int] = {}
        self.tokens = count_tokens(shapes_of(self.feed))

    def bind(self) -> dict[str, Callable[[], object]]:
        return {"": binding.bind(self._session, self.feed, self._job)}


prepare = SingleCall
