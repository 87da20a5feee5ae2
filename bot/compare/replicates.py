"""One more pair or run of any case, and the failures that are no fault of the head."""

from bot.build.target import Subject
from bot.compare.plan import CANNOT_RUN, Lineup
from bot.config import Case
from bot.errors import BenchmarkError, TimedOutError
from bot.results.evidence import Pair, Run
from bot.workloads.harness import Harnesses
from bot.workloads.testbed import Bench, Match

ONLY_HEAD_FINISHES = "New at this size: the base is past the time limit."


class Replicates:
    def __init__(self, bench: Bench, lineup: Lineup) -> None:
        self.bench, self._lineup = bench, lineup
        self.harnesses = Harnesses(bench.programs)
        self.excused: set[str] = set()
        """The cases that raised an error, and have another finding than a failure."""
        self._paired: set[str] = set()

    def next_round(self) -> None:
        self.bench.next_round()
        self.harnesses.next_round()

    def pair(self, match: Match, index: int) -> Pair:
        case = match.case
        if case.reported:
            return self.harnesses.pair(case, match.base, match.head, index)
        try:
            self.refuse_larger(case)
            pair = self.bench.pair(match, index)
        except BenchmarkError as error:
            if self._excuses(match, error):
                self.excused.add(case.name)
            raise
        self._paired.add(case.name)
        return pair

    def alone(self, case: Case, subject: Subject) -> Run:
        if case.reported:
            return self.harnesses.alone(case, subject)
        return self.bench.alone(case, subject)

    def refuse_larger(self, case: Case) -> None:
        """What is larger than a skipped size is not waited for."""
        if any(map(case.outgrows, self._lineup.skipped)):
            raise TimedOutError.after(case.benchmark.kind, case.benchmark.timeout)

    def _excuses(self, match: Match, error: BenchmarkError) -> bool:
        case, is_base = match.case, error.side == "base"
        if isinstance(error, TimedOutError) and case.is_larger_size:
            if not error.side or self._times_out(match, "head" if is_base else "base"):
                self._lineup.skip(case)
                return True
            note = ONLY_HEAD_FINISHES
        elif match.may_be_new and case.name not in self._paired:
            note = CANNOT_RUN
        else:
            return False
        if is_base:
            self._lineup.add_new(case, match.head, note)
        return is_base

    def _times_out(self, match: Match, side: str) -> bool:
        try:
            self.bench.try_loading(match.case, getattr(match, side), side)
        except BenchmarkError as error:
            return isinstance(error, TimedOutError)
        return False
