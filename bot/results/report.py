"""The result of a command."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bot.results.evidence import Evidence, Machine, Measurement
from bot.results.findings import OUTPUTS, Finding, Verdict, unsettled
from bot.results.matrix import Job, Part, on_runner
from bot.results.metrics import Format, format_for
from bot.results.records import Alert, Record


@dataclass(frozen=True)
class Report:
    """The result of a run or a comparison. `base` and `head` are commits or labels."""

    config: str
    base: str | None
    head: str
    machine: Machine
    findings: list[Finding]
    measurements: list[Measurement]
    evidence: list[Evidence]
    notes: list[str]
    record: Record | None = None
    """What is to be stored, when a commit was recorded."""
    culprits: list["Report"] = field(default_factory=list)
    """For each recent commit that slowed the branch, its own confirmed comparison."""
    updates: list[Alert] = field(default_factory=list)
    """Earlier alerts that the recorded commit fixed or made larger."""
    trends: dict[str, list[float]] = field(default_factory=dict)
    """By benchmark, its recent commits on the default branch, as changes since the oldest."""
    gate_changes: list[str] = field(default_factory=list)
    """How the head's config tried to weaken the base's."""
    job: Job = field(default_factory=Job)
    sources: list[Part] = field(default_factory=list)
    """In a merged report, the reports that it joins."""
    missing: list[str] = field(default_factory=list)
    """The shards and kinds of runner that it should have joined too."""
    format: Format = 1
    """Follows from its metrics."""

    def __post_init__(self) -> None:
        metrics = {finding.metric for finding in self.findings} - {OUTPUTS}
        metrics |= {measured.metric for measured in self.measurements}
        metrics |= {alert.metric for alert in self.updates}
        inner = [each.format for each in self.records] + [each.format for each in self.culprits]
        object.__setattr__(self, "format", max([format_for(metrics), *inner]))

    @property
    def records(self) -> list[Record]:
        """Its own, or that of each job that it joins."""
        return [r for r in (self.record, *(part.record for part in self.sources)) if r]

    @property
    def command(self) -> str:
        return "record" if self.records else "compare" if self.base else "run"

    @property
    def alerts(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_alert]

    @property
    def unaccepted(self) -> list[Finding]:
        """What the label could cover, and does not."""
        return [f for f in self.findings if f.is_acceptable and not f.accepted]

    def case_name(self, name: str) -> str:
        """As the config knows it, without the kind of runner that a merge added."""
        suffixes = (on_runner("", part.job.runner) for part in self.sources if part.job.runner)
        return next((name.removesuffix(s) for s in suffixes if name.endswith(s)), name)

    @property
    def names(self) -> list[str]:
        """Of the cases."""
        named = [f.benchmark for f in self.findings] + [m.benchmark for m in self.measurements]
        return list(dict.fromkeys(named))

    def keeping(self, is_wanted: Callable[[str], bool]) -> "Report":
        """With only some of the cases, by name."""
        return replace(
            self,
            findings=[each for each in self.findings if is_wanted(each.benchmark)],
            measurements=[each for each in self.measurements if is_wanted(each.benchmark)],
            evidence=[each for each in self.evidence if is_wanted(each.benchmark)],
        )

    def with_verdict(self, verdict: Verdict) -> list[Finding]:
        return [
            f
            for f in self.findings
            if f.gated and f.verdict is verdict and not (f.accepted and f.has_wrong_outputs)
        ]

    @property
    def has_failed(self) -> bool:
        """Whether something could not be measured, as opposed to being slower or in doubt."""
        return bool(self.with_verdict(Verdict.FAILED))

    @property
    def exit_code(self) -> int:
        return 3 if self.has_failed else 1 if self.alerts else 3 if unsettled(self.findings) else 0
