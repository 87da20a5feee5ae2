"""A model in a browser. Each public method answers one request of the controller."""

from typing import Any

from ..onnx.session import Session
from ..wording import UNUSED_PROVIDER
from . import page_threads
from .web_session import WebSession


class BrowserSession(Session):
    session: WebSession

    def open(self, job: dict[str, Any]) -> dict[str, Any]:
        self.session = WebSession(job)
        return self._signature()

    def load(self, job: dict[str, Any]) -> dict[str, Any]:
        self.open(job)
        self._runtime, self._page = self.session.runtime, self.session.browser.page_process()
        first_call = self._first_call(job)
        if self.session.gpus and job["must_be_used"] and not self.session.browser.call("usedGpu"):
            raise ValueError(UNUSED_PROVIDER.format(job["provider"]))
        self.session.browser.collect_garbage()  # or a timed call would free the model's download
        if not self.session.gpus:
            page_threads.pin(self._page, job["browser"]["cpus"])
        return first_call | {
            "load_time": self.session.load_time,
            "runtime": self._runtime,
            "gpus": self.session.gpus,
        }

    def time(self, calls: int, repeats: int = 1) -> dict[str, Any]:
        """The page makes the calls and reads its own clock."""
        turn = page_threads.Turn(self._page)
        spans = self.session.time(self.scenario.feed, calls, repeats)
        waits = turn.waits([length for _, length in spans])
        timed = zip(spans, waits)
        return {"phases": {"": [(end, n / repeats, wait / repeats) for (end, n), wait in timed]}}

    def memory(self) -> dict[str, Any]:
        """The page's process would add the compiler's memory, which varies by tens of megabytes."""
        return {"peak": self.session.browser.call("heapPeak")}

    def locate_page(self) -> dict[str, Any]:
        return {"pid": self._page}

    def inspect(self, **request: Any) -> dict[str, Any]:
        """On a GPU, only a profile shows where each node runs."""
        nodes: list[str] | None = None if self.session.gpus else []
        return super().inspect(**request) | {"nodes": nodes}
