"""One side's worker, from loading its model to the run that it measured."""

import contextlib
import statistics
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from bot.errors import BenchmarkError
from bot.measure import schedule
from bot.measure.model_files import Subject
from bot.measure.workers import Worker
from bot.model import Run

if TYPE_CHECKING:
    from bot.measure.gpu import Gpu


@contextlib.contextmanager
def blaming(side: str) -> Iterator[None]:
    """Say which side an error is about."""
    try:
        yield
    except BenchmarkError as error:
        raise type(error)(f"On {side}: {error}" if side else str(error)) from None


class Contender:
    def __init__(
        self, side: str, worker: Worker, subject: Subject, job: dict[str, Any], gpu: "Gpu | None"
    ) -> None:
        self._side, self._worker, self._subject = side, worker, subject
        self._samples: list[float] = []
        self._waits: list[float] = []
        before = gpu and gpu.memory()
        self.loaded = self.ask("load", job=job)
        warm_up = self.ask("time", calls=schedule.warm_up_calls(self.loaded["first_run"]))
        self.call: float = statistics.median_low(warm_up["seconds"])
        after = gpu and gpu.memory()
        self.gpu_memory = max(after[0] - before[0], 0) if before and after else None

    def ask(self, do: str, **arguments: Any) -> dict[str, Any]:
        with blaming(self._side):
            try:
                return self._worker.ask(do, **arguments)
            except BenchmarkError as error:  # a scratch folder's name would mean nothing
                raise type(error)(
                    str(error).replace(f"{self._subject.model.parent}/", "")
                ) from None

    def take_turn(self, plan: schedule.Schedule) -> None:
        reply = self.ask("time", calls=plan.dropped + plan.kept)
        self._waits += reply["waits"][plan.dropped :]
        self._samples += reply["seconds"][plan.dropped :]

    def peak_memory(self) -> int:
        return int(self.ask("memory")["peak"])

    def result(self) -> Run:
        return Run(
            self._samples,
            self._waits,
            peak_memory=self.peak_memory(),
            model_size=self._subject.size,
            gpu_memory=self.gpu_memory,
            **self.loaded,
        )
