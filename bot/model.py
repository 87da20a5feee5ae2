"""The data that moves through Laggard: samples, runs, findings, reports and records."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Progress = Callable[[str, float], None]
"""Told what is going on, and the share of that step which is done."""


@dataclass(frozen=True)
class Metric:
    unit: str
    title: str
    higher_is_better: bool = False
    min_calls: int = 1
    """Calls that one process must time before this metric is reported."""


METRICS = {
    "latency": Metric("s", "median latency"),
    "mean": Metric("s", "mean latency"),
    "stddev": Metric("s", "standard deviation", min_calls=2),
    "min": Metric("s", "fastest call"),
    "max": Metric("s", "slowest call"),
    "p95": Metric("s", "p95 latency", min_calls=20),
    "p99": Metric("s", "p99 latency", min_calls=100),
    "samples_per_second": Metric("1/s", "samples a second", higher_is_better=True),
    "tokens_per_second": Metric("1/s", "tokens a second", higher_is_better=True),
    "load_time": Metric("s", "load time"),
    "first_run": Metric("s", "first run"),
    "peak_memory": Metric("B", "peak memory"),
    "gpu_memory": Metric("B", "GPU memory"),
    "model_size": Metric("B", "model size"),
}


@dataclass(frozen=True)
class Gate:
    """What may fail a case: thresholds as fractions, and limits in each metric's unit."""

    threshold: float
    thresholds: dict[str, float]
    limits: dict[str, float] = field(default_factory=dict)
    budget: float | None = None

    @property
    def metrics(self) -> list[str]:
        return [name for name in METRICS if name in self.thresholds or name in self.limits]


@dataclass(frozen=True)
class Run:
    """What one process measured. Times are in seconds and sizes in bytes."""

    samples: list[float]
    waits: list[float]
    """How long each sample waited for a CPU that other work had."""
    load_time: float
    first_run: float
    peak_memory: int
    model_size: int
    gpu_memory: int | None = None
    tokens: int = 0
    shapes: dict[str, list[int]] = field(default_factory=dict)
    axes: dict[str, list[int | str | None]] = field(default_factory=dict)
    """The inputs' shapes as the model declares them."""
    providers: list[str] = field(default_factory=list)
    runtime: str = ""


@dataclass(frozen=True)
class Pair:
    """Two fresh processes that took turns, so that samples at one index met the same noise."""

    base: Run
    head: Run
    seconds: float


@dataclass
class Evidence:
    """All the raw data of one case."""

    benchmark: str
    screening: list[Pair] = field(default_factory=list)
    rerun: list[Pair] = field(default_factory=list)
    alone: list[Run] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(pair.seconds for pair in self.screening + self.rerun)

    @property
    def head_runs(self) -> list[Run]:
        return [pair.head for pair in self.rerun or self.screening] or self.alone


class Verdict(StrEnum):
    """Worst first."""

    SLOWER = "slower"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    REMOVED = "removed"
    ADDED = "added"
    FASTER = "faster"
    UNCHANGED = "unchanged"


class LimitState(StrEnum):
    MET = "met"
    BROKEN = "broken"
    ALREADY_BROKEN = "already broken"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Operator:
    """A node, and the seconds that it gained on each call."""

    name: str
    op_type: str
    change: float


@dataclass(frozen=True)
class Cause:
    """The operator type that explains most of a slowdown."""

    op_type: str
    new_nodes: int
    change: float
    share: float


@dataclass(frozen=True)
class Finding:
    benchmark: str
    metric: str
    verdict: Verdict
    change: float | None = None
    """A fraction, positive for worse."""
    interval: tuple[float, float] | None = None
    confirmed: bool = False
    gated: bool = True
    base: float | None = None
    head: float | None = None
    threshold: float | None = None
    limit: float | None = None
    limit_state: LimitState | None = None
    note: str = ""
    operators: list[Operator] = field(default_factory=list)
    cause: Cause | None = None

    @property
    def is_alert(self) -> bool:
        return self.gated and self.confirmed and self.verdict is Verdict.SLOWER


@dataclass(frozen=True)
class Measurement:
    benchmark: str
    metric: str
    value: float
    unit: str


@dataclass(frozen=True)
class Machine:
    system: str
    cpu: str
    cpus: int
    memory: int
    gpus: list[str]


@dataclass(frozen=True)
class StoredCase:
    verdict: Verdict
    control: str | None
    runtime: str
    values: dict[str, float]
    changes: dict[str, tuple[float, float, float]]
    """For each gated metric: the change since the control commit, and its interval."""


@dataclass(frozen=True)
class Record:
    """One file on the data branch: the summaries of one run on one commit."""

    commit: str
    config: str
    time: str
    machine: Machine
    cases: dict[str, StoredCase]
    format: Literal[1] = 1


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
    format: Literal[1] = 1

    @property
    def alerts(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_alert]

    def with_verdict(self, verdict: Verdict) -> list[Finding]:
        return [f for f in self.findings if f.gated and f.verdict is verdict]

    @property
    def exit_code(self) -> int:
        return 3 if self.with_verdict(Verdict.FAILED) else 1 if self.alerts else 0


@dataclass(frozen=True)
class Noise:
    """How one metric varies between equal models. All three figures are fractions."""

    benchmark: str
    metric: str
    spread: float
    detectable: float
    threshold: float


@dataclass(frozen=True)
class Calibration:
    noise: list[Noise]
    thresholds: dict[str, dict[str, float]]
    """For each benchmark and metric, the highest that any of its cases needs. 0 for off."""
    failures: list[Finding]
    notes: list[str]


def worst_first(findings: list[Finding]) -> list[Finding]:
    """Within a verdict the median leads, being the metric that people know."""
    rank = {verdict: index for index, verdict in enumerate(Verdict)}
    return sorted(
        findings, key=lambda f: (rank[f.verdict], f.metric != "latency", -(f.change or 0.0))
    )


def worst_of_each_case(findings: list[Finding]) -> list[Finding]:
    worst: dict[str, Finding] = {}
    for finding in worst_first([finding for finding in findings if finding.gated]):
        worst.setdefault(finding.benchmark, finding)
    return list(worst.values())
