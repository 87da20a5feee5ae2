"""Measures the cases that have no other side to be compared with."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass, replace

from bot.build.target import Subject
from bot.compare.plan import Lineup
from bot.compare.replicates import Replicates
from bot.config import Case
from bot.errors import BenchmarkError, TimedOutError
from bot.process.sampler import blaming
from bot.progress import Progress
from bot.results.evidence import Evidence
from bot.results.findings import Verdict
from bot.stats import sequential, verdicts
from bot.workloads.testbed import REFERENCE

PROCESSES = 4


@dataclass
class Alone:
    lineup: Lineup
    replicates: Replicates
    deadline: float
    progress: Progress

    def measure(self) -> list[Evidence]:
        for index, (case, subject) in enumerate(self.lineup.untried):
            self.progress(f"Trying {case.name}", index / len(self.lineup.untried))
            try:
                self._require_time(case)
                self.replicates.bench.try_loading(case, subject)
            except BenchmarkError as error:
                self._give_up(case, error)
        evidence = self._gather(self.lineup.alone)
        return list((evidence | self._confirm_limits(evidence)).values())

    def _confirm_limits(self, evidence: dict[str, Evidence]) -> dict[str, Evidence]:
        # Where there is a base, a limit that the head breaks may not be the head's doing.
        have_base = {f.benchmark for f in self.lineup.findings if f.verdict is not Verdict.ADDED}
        suspects = {
            case.name: {finding.metric for finding in found}
            for case, _ in self.lineup.alone
            if case.name in evidence and case.name not in have_base
            if (found := verdicts.check_limits(case.name, evidence[case.name].alone, case.gate))
        }
        entries = [entry for entry in self.lineup.alone if entry[0].name in suspects]
        rerun = self._gather(entries)
        self.lineup.findings += [
            replace(finding, confirmed=finding.verdict is Verdict.SLOWER)
            for case, _ in entries
            if case.name in rerun
            for finding in verdicts.check_limits(case.name, rerun[case.name].alone, case.gate)
            if finding.metric in suspects[case.name]
        ]
        return rerun

    def _gather(self, entries: list[tuple[Case, Subject]]) -> dict[str, Evidence]:
        """In rounds, so that cases which are read side by side meet the same drift."""
        evidence = {case.name: Evidence(case.name) for case, _ in entries}
        spent: dict[str, float] = defaultdict(float)
        for done in range(PROCESSES if entries else 0):
            self.replicates.next_round()
            for index, (case, subject) in enumerate(entries):
                start = time.monotonic()
                is_over = start > self.deadline or spent[case.source] >= (
                    case.gate.budget or math.inf
                )
                if case.name not in evidence or (done and is_over):
                    continue
                self.progress(f"Measuring {case.name}", (done + index / len(entries)) / PROCESSES)
                try:
                    self._require_time(case)
                    self._add_run(evidence[case.name], case, subject)
                except BenchmarkError as error:
                    del evidence[case.name]
                    self._give_up(case, error)
                spent[case.source] += time.monotonic() - start
        return evidence

    def _add_run(self, evidence: Evidence, case: Case, subject: Subject) -> None:
        if reference := self.lineup.references.get(case.name):
            stand_in = replace(case, name=f"{case.name} (reference)", provider="")
            try:
                with blaming(REFERENCE):
                    self.replicates.refuse_larger(stand_in)
                run, other = self.replicates.bench.beside(case, subject, reference)
                evidence.alone.append(run)
                evidence.reference.append(other)
                return
            except BenchmarkError as error:
                if error.side != REFERENCE:
                    raise
                del self.lineup.references[case.name]
                self._give_up(stand_in, error)
        evidence.alone.append(self.replicates.alone(case, subject))

    def _require_time(self, case: Case) -> None:
        if time.monotonic() > self.deadline:
            raise BenchmarkError(sequential.OUT_OF_TIME)
        self.replicates.refuse_larger(case)

    def _give_up(self, case: Case, error: BenchmarkError) -> None:
        if isinstance(error, TimedOutError) and case.is_larger_size:
            self.lineup.skip(case)
        else:
            self.lineup.add_failure(case, error)
