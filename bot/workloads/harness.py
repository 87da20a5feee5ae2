"""A command that reports its own results. One run is a replicate of every result in it."""

import time
from dataclasses import dataclass, field

from bot.build.target import Target
from bot.config import Case
from bot.errors import BenchmarkError, FormatError
from bot.formats import namesakes
from bot.results.evidence import Pair, Run
from bot.results.grouping import grouped
from bot.results.other_tools import Result
from bot.workloads import harness_metrics
from bot.workloads.command import Command
from bot.workloads.shared_context import Context
from bot.workloads.stored.discovery import require_few
from bot.workloads.workload import Discovery


@dataclass
class HarnessRun:
    seconds: float = 0.0
    results: dict[str, list[Result]] = field(default_factory=dict)
    error: BenchmarkError | None = None
    is_used: bool = False

    def values(self, case: Case, part: str) -> dict[str, float]:
        if part not in self.results:
            raise self.error or BenchmarkError(
                "The harness reported it in one run and not in another. Give it a fixed name."
            )
        return harness_metrics.values(self.results[part], case.benchmark.better)


class Harness(Command):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._round: dict[tuple[str, bool], HarnessRun] = {}
        self._first: dict[tuple[str, bool], HarnessRun] = {}
        """Both are by the whole case's name, and whether it is the base's."""

    def accepts(self, case: Case) -> bool:
        return bool(case.benchmark.format)

    def discover(self, target: Target) -> Discovery:
        self.context.progress(f"Running {target.case.name}", 0.0)
        case, run = target.case, self._this_round(target)
        parts: dict[str, Case | BenchmarkError] = {}
        for name in run.results:
            try:
                parts[name] = case.with_part(name, reported=tuple(run.values(case, name)))
            except BenchmarkError as error:
                parts[name] = error
        return Discovery(parts, run.error)

    def next_round(self) -> None:
        """The run that showed which results there are is kept until it has been used."""
        self._round = {key: run for key, run in self._round.items() if not run.is_used}

    def pair(self, base: Target, head: Target, index: int) -> Pair:
        runs = list(map(self._this_round, [head, base] if index % 2 == 0 else [base, head]))
        for run in runs:
            run.is_used = True
        return Pair(self.run(base), self.run(head), sum(run.seconds for run in runs))

    def run(self, target: Target) -> Run:
        case, run = target.case, self._this_round(target)
        run.is_used = True
        usual = self._first[case.whole_name, False].results.get(case.part)
        with target.blamed():
            values = run.values(case, case.part)
            if run.error and not self._first[_key(target)].error:  # or the whole has such a row
                raise run.error
            if usual and usual[0].unit != run.results[case.part][0].unit:
                raise BenchmarkError("Its unit is not the head's. Rename it along with its unit.")
        return Run([], [], reported=values)

    def _this_round(self, target: Target) -> HarnessRun:
        if (key := _key(target)) not in self._round:
            run, start = self._round.setdefault(key, HarnessRun()), time.perf_counter()
            try:
                run.error = self.execute(target).error
                run.results = self._matched(target, self._read(target, bool(run.error)))
            except BenchmarkError as error:
                run.error = run.error or error
            run.seconds = time.perf_counter() - start
            self._first.setdefault(key, run)
        return self._round[key]

    def _matched(self, target: Target, found: dict[str, list[Result]]) -> dict[str, list[Result]]:
        """The base's results take the names that the head has for the same parameters."""
        head = self._first.get((target.case.whole_name, False))
        if target.side != "base" or not head:
            return found
        sides = ({name: own[0] for name, own in side.items()} for side in (found, head.results))
        names = namesakes.matched(*sides)
        return {names.get(name, name): own for name, own in found.items()}

    def _read(self, target: Target, has_logged: bool) -> dict[str, list[Result]]:
        from bot.formats import text  # the readers take 30 ms to import
        from bot.formats.harnesses import read_results

        settings = target.case.benchmark
        file = target.root / settings.results if settings.results else self.output.file
        try:
            with text.reading(file):
                # A name that holds a side's folder would have no counterpart.
                content = text.decode(text.read_bytes(file)).replace(f"{target.root}/", "")
                results = read_results(content, settings.format)
        except FormatError as error:
            reason = str(error).replace(str(file), settings.results or "the output")
            self.output.log(reason, not has_logged)
            raise BenchmarkError(
                f"Cannot read {settings.format} results in {settings.results or 'its output'}. "
                "The log says why. Check `format`, and `results` if the command writes a file."
            ) from None
        named = grouped((result.name, result) for result in results)
        for result in results:
            if result.failure:
                name = f"{target.case.whole_name}[{result.name}]"
                self.output.log(f"{name} failed: {result.failure}", False)
        require_few(len(named))
        if any(namesakes.RANKED.search(name) for name in named):
            self.context.notes.append(f"{target.case.whole_name}: {namesakes.NOTE}")
        return dict(named)


def _key(target: Target) -> tuple[str, bool]:
    return target.case.whole_name, target.side == "base"
