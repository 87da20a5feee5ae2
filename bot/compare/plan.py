"""Cases by what they need: a comparison, a run alone, a test load, or nothing."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bot.build.target import Subject
from bot.config import Case
from bot.errors import BenchmarkError
from bot.results.findings import Finding, Verdict
from bot.workloads.testbed import Match

IDENTICAL = "model bytes, inputs, settings and runtime are the same on both sides."
CANNOT_RUN = "New: the base cannot run it."


@dataclass
class Lineup:
    asked: Sequence[Case] = ()
    matches: list[Match] = field(default_factory=list)
    alone: list[tuple[Case, Subject]] = field(default_factory=list)
    untried: list[tuple[Case, Subject]] = field(default_factory=list)
    """Identical on both sides, but with settings that have never been seen to work."""
    references: dict[str, Subject] = field(default_factory=dict)
    """By the name of a case that is measured alone."""
    skipped: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def add_identical(self, case: Case, is_measured: bool = False) -> None:
        note = f"Not {'compared' if is_measured else 'measured'}: {IDENTICAL}"
        self.findings += [
            Finding(case.name, metric, Verdict.UNCHANGED, 0.0, (0.0, 0.0), note=note)
            for metric in dict.fromkeys(["latency", *case.gate.metrics])
        ]

    def add_new(self, case: Case, head: Subject, note: str) -> None:
        self.findings.append(Finding(case.name, "latency", Verdict.ADDED, note=note))
        self.alone.append((case, head))

    def add_removed(self, name: str, reason: str) -> None:
        note = f"Not measured: {reason}."
        self.findings.append(Finding(name, "latency", Verdict.REMOVED, note=note))

    def add_failure(self, case: Case, error: BenchmarkError) -> None:
        self._replace(Finding(case.name, "latency", Verdict.FAILED, note=str(error)))

    @contextlib.contextmanager
    def failing(self, case: Case) -> Iterator[None]:
        """An error is that case's failure, and the others go on."""
        try:
            yield
        except BenchmarkError as error:
            self.add_failure(case, error)

    def skip(self, case: Case) -> None:
        self.skipped.append(case)
        note = f"Skipped: at this size it is past the `timeout` of {case.benchmark.timeout:g} s."
        self._replace(Finding(case.name, "latency", Verdict.INCONCLUSIVE, gated=False, note=note))

    def require_picked(self) -> None:
        """Fail the parts that were asked for by name, and that neither side has."""
        present = {finding.benchmark for finding in self.findings}
        present |= {match.case.name for match in self.matches} | {c.name for c, _ in self.alone}
        note = "There is no such part. `laggard run` lists those that there are."
        self.findings += [
            Finding(name, "latency", Verdict.FAILED, note=note)
            for case in self.asked
            for name in case.picked
            if name not in present and case.name not in present
        ]

    def _replace(self, finding: Finding) -> None:
        self.findings = [other for other in self.findings if other.benchmark != finding.benchmark]
        self.findings.append(finding)
