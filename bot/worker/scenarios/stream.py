"""A sample is one step of a stream, whose outputs feed the next step's inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..onnx import binding
from .single_call import SingleCall


class Stream(SingleCall):
    def __init__(self, session: Any, job: dict[str, Any]) -> None:
        super().__init__(session, job)
        outputs = [item.name for item in session.get_outputs()]
        for name, output in job["stream"]["state"].items():
            _require("input", name, list(self.feed))
            _require("output", output, outputs)
            if not (job["feed"] or name in job["values"] or name in job["ranges"]):
                self.feed[name] = np.zeros_like(self.feed[name])
        self._state = [(name, outputs.index(made)) for name, made in job["stream"]["state"].items()]
        self.rewind()

    def rewind(self) -> None:
        self._inputs, self._left = dict(self.feed), self._job["stream"]["steps"]

    def checked(self) -> dict[str, tuple[Any, dict[str, Any]]]:
        """A state of zeros hides the weights that it meets."""
        feed = dict(self.feed)
        for _ in range(self._job["stream"]["steps"] - 1):
            outputs = list(binding.outputs(self._session, feed).values())
            feed |= {name: outputs[place] for name, place in self._state}
        return {"": (self._session, self.feed), "last_step": (self._session, feed)}

    def bind(self) -> dict[str, Callable[[], object]]:
        run = binding.feeding_back(self._session, self._job)

        def step() -> None:
            try:
                outputs = run(self._inputs)
            except Exception as error:  # the runtime's errors share no narrower class
                raise ValueError(
                    f"Step {self._job['stream']['steps'] - self._left + 1} of the stream failed. "
                    f"Check `stream.state`, or lower `stream.steps`. {error}"
                ) from error
            for name, place in self._state:
                self._inputs[name] = outputs[place]
            self._left -= 1
            if not self._left:
                self.rewind()

        return {"": step}


def _require(kind: str, name: str, present: list[str]) -> None:
    if name not in present:
        raise ValueError(
            f"`stream.state` names the {kind} {name!r}, which the model does not have. "
            f'Write input = "output". Its {kind}s: {", ".join(present)}.'
        )


prepare = Stream
