"""The one measuring loop: rounds of one pair or run for each case that needs more."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from bot.errors import BenchmarkError
from bot.progress import Progress

OUT_OF_TIME = "Not measured: the run's time was up. Raise `budget` under [run]."


class Timed(Protocol):
    @property
    def seconds(self) -> float: ...


@dataclass(eq=False)
class Trial[T: Timed]:
    """One case while it is being measured."""

    name: str
    source: str
    """Trials with the same one get each round's results from the same processes."""
    measure: Callable[[int], T]
    """Takes the number of results that there are."""
    results: list[T] = field(default_factory=list)
    seconds: float = 0.0
    error: BenchmarkError | None = None


@dataclass(frozen=True)
class Rounds:
    """In rounds, a short budget starves no case, and all cases meet the same drift."""

    next_round: Callable[[], None]
    progress: Progress

    def run[T: Timed](
        self,
        step: str,
        trials: Sequence[Trial[T]],
        is_finished: Callable[[Trial[T]], bool],
        usual: int,
        budget: float = math.inf,
    ) -> float:
        """Gives the seconds spent. `step` and the `usual` number of rounds are for the progress."""
        spent, pending = 0.0, list(trials)
        while pending:
            self.next_round()
            paid: dict[str, float] = {}
            for trial in list(pending):
                if spent >= budget and trial.source not in paid:
                    return spent
                left = max(1 - len(trial.results) / usual, 1 / usual) * len(pending) / len(trials)
                self.progress(f"{step} {trial.name}", 1 - left)
                start = time.monotonic()
                try:
                    trial.results.append(result := trial.measure(len(trial.results)))
                    spent += 0.0 if trial.source in paid else result.seconds
                    trial.seconds += paid.setdefault(trial.source, result.seconds)
                except BenchmarkError as error:
                    trial.error = error
                    spent += time.monotonic() - start
                if trial.error or is_finished(trial):
                    pending.remove(trial)
        return spent
