"""The verdict on each metric of each case."""

from dataclasses import dataclass, field
from enum import StrEnum

from bot.results.code_cause import CodeCause
from bot.results.explanation import Cause, Explanation, Operator, Split
from bot.results.metrics import QUALITY
from bot.results.outputs import Move, Output

OUTPUTS = "outputs"
"""The metric of a finding that the head's outputs are wrong. It has no value and no unit."""
NOTABLE_SCORE = 0.0005
"""The least change of quality that does not read as 0.0%."""
MOST_DOUBT = 3
"""An inconclusive finding passes only if so many times its threshold is ruled out."""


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
    explanation: Explanation | None = None
    split: Split | None = None
    why: str = ""
    """The cause in a sentence, or why none is named."""
    outputs: list[Output] = field(default_factory=list)
    """Those that differ. This and the next two are on a case's first finding."""
    signatures: list[tuple[str, str]] = field(default_factory=list)
    """Each input or output that changed, on base and on head. Empty for a side that lacks it."""
    moved: list[Move] = field(default_factory=list)
    accepted: bool = False
    """A slowdown, or a change of outputs, that the label `perf-accepted` covers."""
    floor: float | None = None
    """The least growth, in the metric's unit, that can be a slowdown."""
    bar: float | None = None
    """The change that it was judged against: a floor raises it, and a limit borrows one."""
    edits: list[str] = field(default_factory=list)
    """For a slowdown, each serving setting that differed between the sides, in words."""
    distance: float | None = None
    """For outputs that fail only their `tolerance`, the largest."""
    code: CodeCause | None = None

    @property
    def is_in_doubt(self) -> bool:
        """Inconclusive by too much to pass."""
        bar = self.bar or self.threshold
        if not (self.gated and bar and self.verdict is Verdict.INCONCLUSIVE):
            return False
        is_ruled_out = self.interval and self.interval[1] < MOST_DOUBT * bar
        return not is_ruled_out or self.limit_state is LimitState.BROKEN

    @property
    def is_skipped(self) -> bool:
        """A size that is past its timeout on both sides."""
        is_unmeasured = self.metric == "latency" and self.change is None
        return self.verdict is Verdict.INCONCLUSIVE and not self.gated and is_unmeasured

    @property
    def may_echo_median(self) -> bool:
        """Slower calls raise the mean, and the first call too."""
        return self.metric == "mean" or (self.metric == "first_run" and bool(self.floor))

    @property
    def is_slowdown(self) -> bool:
        return self.gated and self.confirmed and self.verdict is Verdict.SLOWER

    @property
    def is_alert(self) -> bool:
        return self.is_slowdown and not self.accepted

    @property
    def is_acceptable(self) -> bool:
        """Whether the label can cover it."""
        return self.is_slowdown or self.distance is not None

    @property
    def is_about_outputs(self) -> bool:
        """About what the model computes, and not what that costs."""
        return self.metric in (OUTPUTS, QUALITY)

    @property
    def is_trade(self) -> bool:
        """A quality that moved, if only within its threshold."""
        return self.metric == QUALITY and abs(self.change or 0.0) >= NOTABLE_SCORE

    @property
    def has_wrong_outputs(self) -> bool:
        return self.metric == OUTPUTS and self.verdict is Verdict.FAILED

    @property
    def is_worth_a_comment(self) -> bool:
        """Outputs that merely differ are not: a retrained model's do by design."""
        is_wrong = self.is_about_outputs and self.verdict is Verdict.FAILED
        return self.is_alert or is_wrong or self.is_trade or bool(self.moved)


def failure(name: str, reason: object) -> Finding:
    """Of a whole case."""
    return Finding(name, "latency", Verdict.FAILED, note=str(reason))


def mean_echoes_median(least_change: float, median_change: float, threshold: float) -> bool:
    """A mean tells more only if it surely grew by a threshold more: some calls got much slower."""
    return 1 + least_change <= (1 + median_change) * (1 + threshold)


def without_echoes(findings: list[Finding]) -> list[Finding]:
    """Leaves out each mean or first run that only repeats what its case's median says."""
    medians = {f.benchmark: f for f in findings if f.metric == "latency" and f.gated}

    def is_echo(mean: Finding) -> bool:
        median = medians.get(mean.benchmark)
        if not median or median.verdict is not mean.verdict:
            return False
        least = mean.interval[0] if mean.is_slowdown and mean.interval else -1.0
        return mean_echoes_median(least, median.change or 0.0, mean.threshold or 0.0)

    return [finding for finding in findings if not (finding.may_echo_median and is_echo(finding))]


def unsettled(findings: list[Finding]) -> list[Finding]:
    """Those in doubt, unless their case is confirmed slower, which ends its measuring."""
    slower = {
        f.benchmark
        for f in findings
        if f.confirmed and f.verdict is Verdict.SLOWER and (f.gated or f.threshold)
        if f.metric != QUALITY  # it is scored apart from the timing
    }
    in_doubt = (f for f in findings if f.is_in_doubt)
    return [f for f in in_doubt if f.benchmark not in slower or f.metric == QUALITY]


def worst_first(findings: list[Finding]) -> list[Finding]:
    """Within a verdict the median leads, as people know it, unless the mean tells more."""
    telling = {
        f.benchmark for f in without_echoes(findings) if f.metric == "mean" and f.is_slowdown
    }
    rank = {verdict: index for index, verdict in enumerate(Verdict)}

    def severity(finding: Finding) -> tuple[float, bool, float]:
        # What is accepted needs less attention than what is still in doubt.
        place = rank[Verdict.INCONCLUSIVE] + 0.5 if finding.accepted else rank[finding.verdict]
        place -= 0.5 * finding.is_in_doubt
        leading = ("latency", "mean") if finding.benchmark in telling else ("latency",)
        return place, finding.metric not in leading, -(finding.change or 0.0)

    return sorted(findings, key=severity)


def worst_of_each_case(findings: list[Finding]) -> list[Finding]:
    worst: dict[str, Finding] = {}
    for finding in worst_first([finding for finding in findings if finding.gated]):
        worst.setdefault(finding.benchmark, finding)
    return list(worst.values())
