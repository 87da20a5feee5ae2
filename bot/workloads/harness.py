"""Commands that report their own results. One run is a replicate of every result in it."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

from bot.build.target import Subject
from bot.config import Case
from bot.errors import BenchmarkError, FormatError
from bot.process.sampler import blaming
from bot.results.evidence import Pair, Run
from bot.results.other_tools import Result
from bot.workloads import harness_metrics
from bot.workloads.parts import require_few
from bot.workloads.user_code import Programs


@dataclass
class Sitting:
    """One run of a harness."""

    side: str
    seconds: float = 0.0
    results: dict[str, list[Result]] = field(default_factory=dict)
    error: BenchmarkError | None = None
    """There may be results all the same, as when one test of a suite fails."""
    is_used: bool = False

    def values(self, case: Case) -> dict[str, float]:
        with blaming(self.side):
            if case.part not in self.results:
                raise self.error or BenchmarkError(
                    "The harness reported it in one run and not in another. Give it a fixed name."
                )
            return harness_metrics.values(self.results[case.part], case.benchmark.better)


class Harnesses:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._round: dict[tuple[str, bool], Sitting] = {}
        self._first: dict[tuple[str, bool], Sitting] = {}

    def next_round(self) -> None:
        """The run that showed which results there are is kept until it has been used."""
        self._round = {key: each for key, each in self._round.items() if not each.is_used}

    def sitting(self, case: Case, subject: Subject, side: str) -> Sitting:
        """This round's."""
        if (key := (case.whole_name, side == "base")) not in self._round:
            self._round[key] = self._run(case, subject, side)
            self._first.setdefault(key, self._round[key])
        return self._round[key]

    def pair(self, case: Case, base: Subject, head: Subject, index: int) -> Pair:
        sides = {"base": base, "head": head}
        order = list(sides) if index % 2 == 0 else reversed(sides)
        sittings = {side: self.sitting(case, sides[side], side) for side in order}
        for sitting in sittings.values():
            sitting.is_used = True
        seconds = sum(sitting.seconds for sitting in sittings.values())
        return Pair(
            self._as_run(case, sittings["base"]), self._as_run(case, sittings["head"]), seconds
        )

    def alone(self, case: Case, subject: Subject) -> Run:
        sitting = self.sitting(case, subject, "")
        sitting.is_used = True
        return self._as_run(case, sitting)

    def _as_run(self, case: Case, sitting: Sitting) -> Run:
        values = sitting.values(case)
        first = self._first[case.whole_name, sitting.side == "base"]
        usual = self._first[case.whole_name, False].results.get(case.part)
        with blaming(sitting.side):
            if sitting.error and not first.error:  # otherwise the whole has a row that says so
                raise sitting.error
            if usual and usual[0].unit != sitting.results[case.part][0].unit:
                raise BenchmarkError("Its unit is not the head's. Rename it along with its unit.")
        return Run([], [], reported=values)

    def _run(self, case: Case, subject: Subject, side: str) -> Sitting:
        sitting, start = Sitting(side), time.perf_counter()
        try:
            sitting.error = self._programs.run(case, subject).error
            sitting.results = self._read(case, subject, has_logged=bool(sitting.error))
        except BenchmarkError as error:
            sitting.error = sitting.error or error
        sitting.seconds = time.perf_counter() - start
        return sitting

    def _read(self, case: Case, subject: Subject, has_logged: bool) -> dict[str, list[Result]]:
        from bot.formats import (
            harnesses,  # only harnesses need the readers
            text,
        )

        settings, printed = case.benchmark, self._programs.printed
        file = subject.root / settings.results if settings.results else printed.output
        try:
            with text.reading(file):
                # A name that holds a side's folder would have no counterpart.
                content = text.decode(text.read_bytes(file)).replace(f"{subject.root}/", "")
                results = harnesses.read_results(content, settings.format)
        except FormatError as error:
            reason = str(error).replace(str(file), settings.results or "the output")
            printed.log(reason, not has_logged)
            raise BenchmarkError(
                f"Cannot read {settings.format} results in {settings.results or 'its output'}. "
                "The log says why. Check `format`, and `results` if the command writes a file."
            ) from None
        named = defaultdict(list)
        for result in results:
            named[result.name].append(result)
            if result.failure:
                printed.log(f"{case.whole_name}[{result.name}] failed: {result.failure}", False)
        require_few(len(named))
        return dict(named)
