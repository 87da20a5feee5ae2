"""The sizes of a sweep that are past the `timeout`. They are skipped, and not failed."""

import contextlib
from collections.abc import Callable, Iterator

from bot.compare.plan import Paired
from bot.config import Case
from bot.errors import BenchmarkError, TimedOutError
from bot.results.evidence import Pair
from bot.results.findings import Finding, Verdict, failure
from bot.workloads.registry import Workloads


class SkippedError(BenchmarkError):
    pass


class SkippedSizes:
    def __init__(self, workloads: Workloads) -> None:
        self._workloads = workloads
        self._skipped: list[Case] = []

    @property
    def notes(self) -> list[str]:
        names = ", ".join(case.name for case in self._skipped)
        return [f"Skipped, as these sizes are past the `timeout`: {names}."] if names else []

    @contextlib.contextmanager
    def skipping(self, case: Case, is_too_slow: Callable[[str], bool]) -> Iterator[None]:
        """`is_too_slow` is told which side timed out. What is larger still is not waited for."""
        if not any(map(case.outgrows, self._skipped)):
            try:
                yield
                return
            except TimedOutError as error:
                if not (case.is_larger_size and is_too_slow(error.side)):
                    raise
        self._skipped.append(case)
        seconds = case.benchmark.timeout
        raise SkippedError(f"Skipped: at this size it is past the `timeout` of {seconds:g} s.")

    def pair(self, sides: Paired, index: int) -> Pair:
        """Skips a size only if both sides are past the limit."""
        workload = self._workloads.of(sides.head.case)

        def other_times_out(side: str) -> bool:
            try:
                workload.try_once(sides.head if side == "base" else sides.base)
            except BenchmarkError as error:
                return isinstance(error, TimedOutError)
            return False

        with self.skipping(sides.head.case, other_times_out):
            return workload.pair(sides.base, sides.head, index)


def finding(name: str, error: BenchmarkError) -> Finding:
    if isinstance(error, SkippedError):
        return Finding(name, "latency", Verdict.INCONCLUSIVE, gated=False, note=str(error))
    return failure(name, error)
