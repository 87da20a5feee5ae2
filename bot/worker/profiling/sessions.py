"""Turns on the profiler of each ONNX Runtime session that a function creates."""

import functools
import os
from typing import Any

import onnxruntime as ort

from ..function import Function

RUNS = ("run", "run_with_iobinding", "run_with_ort_values")


class WithSessions(Function):
    def load(self, job: dict[str, Any]) -> dict[str, Any]:
        self._models: dict[Any, str] = {}
        self._runs: dict[Any, int] = {}
        self._marks: list[dict[Any, int]] = []
        create = ort.InferenceSession.__init__

        def profiled(
            session: Any, path_or_bytes: Any, sess_options: Any = None, *rest: Any, **named: Any
        ) -> None:
            options = sess_options or ort.SessionOptions()
            options.enable_profiling = True
            options.profile_file_prefix = f"{job['profile']}-{len(self._models)}"
            create(session, path_or_bytes, options, *rest, **named)
            is_file = isinstance(path_or_bytes, (str, os.PathLike))
            self._models[session] = os.path.abspath(path_or_bytes) if is_file else ""

        ort.InferenceSession.__init__ = profiled
        for name in RUNS:
            setattr(ort.InferenceSession, name, self._counted(getattr(ort.InferenceSession, name)))
        loaded = super().load(job)
        ort.InferenceSession.__init__ = create  # one for each call would fill the memory
        return loaded

    def time(self, calls: int, repeats: int = 1) -> dict[str, Any]:
        timings = super().time(calls, repeats)
        self._marks.append(dict(self._runs))
        return timings

    def sessions(self) -> dict[str, Any]:
        """Of each: its model, its trace, and how often it had run after each request."""
        found = [
            (model, session.end_profiling(), [mark.get(session, 0) for mark in self._marks])
            for session, model in self._models.items()
        ]
        return {"sessions": found}

    def _counted(self, run: Any) -> Any:
        @functools.wraps(run)
        def counted(session: Any, *given: Any, **named: Any) -> Any:
            if session in self._models:
                self._runs[session] = self._runs.get(session, 0) + 1
            return run(session, *given, **named)

        return counted
