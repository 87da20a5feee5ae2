"""Cases by what they need: a comparison, a run alone, a test load, or nothing."""

from dataclasses import dataclass, field

from bot.config import Case
from bot.errors import BenchmarkError
from bot.measure.bench import Match
from bot.measure.model_files import Subject
from bot.model.findings import Finding, Verdict

IDENTICAL = "Not measured: model bytes, inputs, settings and runtime are the same on both sides."


@dataclass
class Lineup:
    matches: list[Match] = field(default_factory=list)
    alone: list[tuple[Case, Subject]] = field(default_factory=list)
    untried: list[tuple[Case, Subject]] = field(default_factory=list)
    """Identical on both sides, but with settings that have never been seen to work."""
    findings: list[Finding] = field(default_factory=list)

    def add_identical(self, case: Case) -> None:
        self.findings += [
            Finding(case.name, metric, Verdict.UNCHANGED, 0.0, (0.0, 0.0), note=IDENTICAL)
            for metric in dict.fromkeys(["latency", *case.gate.metrics])
        ]

    def add_failure(self, case: Case, error: BenchmarkError) -> None:
        self.findings = [finding for finding in self.findings if finding.benchmark != case.name]
        self.findings.append(Finding(case.name, "latency", Verdict.FAILED, note=str(error)))
