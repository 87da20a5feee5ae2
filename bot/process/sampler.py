"""One side's worker, from loading its model or function to the run that it measured."""

import contextlib
import statistics
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from bot.build.target import Subject
from bot.errors import BenchmarkError
from bot.process import schedule
from bot.process.worker import Worker
from bot.results.evidence import Run

if TYPE_CHECKING:
    from bot.host.gpu import Gpu


@contextlib.contextmanager
def blaming(side: str) -> Iterator[None]:
    """Say which side an error is about."""
    try:
        yield
    except BenchmarkError as error:
        blamed = type(error)(f"On {side}: {error}" if side else str(error))
        blamed.side = side
        raise blamed from None


@contextlib.contextmanager
def explaining(side: str, subject: Subject) -> Iterator[None]:
    with blaming(side):
        try:
            yield
        except BenchmarkError as error:  # a scratch folder's name would mean nothing
            raise type(error)(str(error).replace(f"{subject.root}/", "")) from None


class Contender:
    def __init__(
        self, side: str, worker: Worker, subject: Subject, job: dict[str, Any], gpu: "Gpu | None"
    ) -> None:
        self._side, self._worker, self._subject = side, worker, subject
        self._rows: int = job["rows"] or 0
        self.feed: str = job["feed"]
        self._samples: list[float] = []
        self._waits: list[float] = []
        before = gpu and gpu.memory()
        self.loaded = self.ask("load", job=job)
        warm_up = self.ask("time", calls=schedule.warm_up_calls(self.loaded["first_run"]))
        self.call: float = statistics.median_low(warm_up["seconds"])
        after = gpu and gpu.memory()
        self.gpu_memory = max(after[0] - before[0], 0) if before and after else None

    def ask(self, do: str, **arguments: Any) -> dict[str, Any]:
        with explaining(self._side, self._subject):
            return self._worker.ask(do, **arguments)

    def take_turn(self, plan: schedule.Schedule, kept: int) -> None:
        reply = self.ask("time", calls=plan.dropped + kept, repeats=plan.repeats)
        self._waits += reply["waits"][plan.dropped :]
        self._samples += reply["seconds"][plan.dropped :]

    def begin_call(self) -> None:
        with explaining(self._side, self._subject):
            self._worker.request("time", calls=1)

    def continue_call(self, seconds: float) -> bool:
        """Whether the call has ended. Its time is only that of the slices which it had."""
        with explaining(self._side, self._subject):
            reply = self._worker.resume(seconds)
        if reply:
            first, last = reply["ended"] - reply["seconds"][0], reply["ended"]
            spells = (min(end, last) - max(start, first) for start, end in self._worker.spells)
            self._samples.append(sum(spell for spell in spells if spell > 0))
            self._waits += reply["waits"]
        return reply is not None

    def peak_memory(self) -> int:
        return int(self.ask("memory")["peak"])

    def result(self) -> Run:
        return Run(
            self._samples,
            self._waits,
            peak_memory=self.peak_memory(),
            model_size=self._subject.size,
            gpu_memory=self.gpu_memory,
            rows=self._rows,
            **self.loaded,
        )
