"""A user's function that scores a model, in a process that is not timed."""

import contextlib
import random
from typing import Any, SupportsFloat

import numpy as np

from .function import import_file, reporting
from .onnx import binding
from .onnx.session import Session


class Scoring(Session):
    def score(self, function: str, seed: int) -> dict[str, Any]:
        """Of the session that is open. Both sides get the same `seed`, and so the same sample."""
        path, _, name = function.rpartition(":")
        random.seed(seed)
        np.random.seed(seed)
        self._has_run = False
        with reporting():
            score = getattr(import_file(path), name, None)
            result = score(self._run) if callable(score) else None
        if not callable(score):
            raise ValueError(f"{path} has no function `{name}`. Write it, or correct `quality`.")
        if not self._has_run:
            raise ValueError(f"`{name}` never ran the model. It must call its argument, `run`.")
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if isinstance(result, SupportsFloat):
                return {"score": float(result)}
        raise ValueError(f"`{name}` must return one number, and not {type(result).__name__}.")

    def _run(self, feeds: dict[str, Any]) -> list[Any]:
        outputs = binding.outputs(self.session, dict(feeds))
        self._has_run = True
        return list(outputs.values())
