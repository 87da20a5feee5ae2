"""Screen, then confirm: which case gets the next pair, and when to stop. See docs/method.md."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bot.errors import BenchmarkError
from bot.progress import Progress
from bot.results.evidence import Evidence, Pair
from bot.results.findings import Finding, Verdict
from bot.results.metrics import METRICS, Gate
from bot.stats.intervals import Looks
from bot.stats.verdicts import Standard, is_suspect, judge

FALSE_ALARM = 0.0005
"""For a whole comparison. Half of what is promised, as real noise is not quite normal."""
SCREENING = Standard(Looks(first=4), FALSE_ALARM, confirms=False)
RERUN_LOOKS = Looks(first=6)
FEWEST_PAIRS = 2
DEFAULT_BUDGET = 60.0
DEFAULT_BUDGET_PAIRS = 30
SCREENING_SHARE = 2 / 3
OUT_OF_TIME = "Not measured: the run's time was up. Raise `budget` under [run]."


def case_budget(gate: Gate, pair_seconds: float) -> float:
    return gate.budget or max(DEFAULT_BUDGET, DEFAULT_BUDGET_PAIRS * pair_seconds)


@dataclass
class Inquiry:
    """One case on its way to a verdict."""

    evidence: Evidence
    gate: Gate
    measure_pair: Callable[[int], Pair]
    """Takes the pair's index within its stage."""
    source: str = ""
    """Inquiries with the same one get each round's pairs from the same two processes."""
    findings: list[Finding] = field(default_factory=list)
    failed: bool = False

    def __post_init__(self) -> None:
        self.source = self.source or str(id(self))

    @property
    def pair_seconds(self) -> float:
        evidence = self.evidence
        return evidence.seconds / max(len(evidence.screening) + len(evidence.rerun), 1)

    @property
    def out_of_budget(self) -> bool:
        return self.evidence.seconds >= case_budget(self.gate, self.pair_seconds)

    def pairs(self, standard: Standard) -> list[Pair]:
        return self.evidence.rerun if standard.confirms else self.evidence.screening

    def judge(self, standard: Standard, metrics: list[str]) -> list[Finding]:
        name, pairs = self.evidence.benchmark, self.pairs(standard)
        return [judge(name, pairs, metric, self.gate, standard) for metric in metrics]

    def fail(self, reason: str) -> None:
        self.failed = True
        self.findings = [Finding(self.evidence.benchmark, "latency", Verdict.FAILED, note=reason)]


def investigate(
    inquiries: list[Inquiry],
    budget: float,
    next_round: Callable[[], None],
    progress: Progress,
    share: float = 1.0,
) -> None:
    """Fill in each inquiry's evidence and findings. `share` is of the false-alarm rate."""
    spent = _gather(inquiries, SCREENING, budget * SCREENING_SHARE, next_round, progress)
    suspects = [i for i in inquiries if not i.failed and any(map(is_suspect, i.findings))]
    # The rerun's data is fresh, so only the suspects need share the false-alarm rate.
    tests = sum(len(suspect.gate.metrics) for suspect in suspects)
    rerun = Standard(RERUN_LOOKS, FALSE_ALARM * share / max(tests, 1), confirms=True)
    # Shared evenly, too little time would confirm none of them.
    round_seconds = sum({s.source: s.pair_seconds for s in suspects}.values())
    is_short = round_seconds * RERUN_LOOKS.first > budget - spent
    suspects.sort(key=lambda suspect: -max(f.change or 0.0 for f in suspect.findings))
    groups: dict[str, list[Inquiry]] = {}
    for suspect in suspects:
        groups.setdefault(suspect.source if is_short else "", []).append(suspect)
    for group in groups.values():
        spent += _gather(group, rerun, budget - spent, next_round, progress)
    for inquiry in inquiries:
        _conclude(inquiry, rerun)


def _gather(
    inquiries: list[Inquiry],
    standard: Standard,
    budget: float,
    next_round: Callable[[], None],
    progress: Progress,
) -> float:
    """Rounds of one pair for each undecided case, so that a short budget starves none."""
    spent, undecided = 0.0, list(inquiries)
    while undecided:
        next_round()
        paid = set()
        for inquiry in list(undecided):
            if spent >= budget and inquiry.source not in paid:
                return spent
            step = "Confirming" if standard.confirms else "Screening"
            progress(f"{step} {inquiry.evidence.benchmark}", _done(inquiries, undecided, standard))
            pairs, start = inquiry.pairs(standard), time.monotonic()
            try:
                pairs.append(inquiry.measure_pair(len(pairs)))
                spent += 0.0 if inquiry.source in paid else pairs[-1].seconds
                paid.add(inquiry.source)
            except BenchmarkError as error:
                inquiry.fail(str(error))
                spent += time.monotonic() - start
            if inquiry.failed or _is_finished(inquiry, standard):
                undecided.remove(inquiry)
    return spent


def _done(inquiries: list[Inquiry], undecided: list[Inquiry], standard: Standard) -> float:
    pairs = len(undecided[-1].pairs(standard))
    remaining = 1 - pairs / standard.looks.at_or_after(pairs + 1)[1]
    return 1 - remaining * len(undecided) / len(inquiries)


def _is_finished(inquiry: Inquiry, standard: Standard) -> bool:
    count = len(inquiry.pairs(standard))
    # A gross slowdown uses up the budget by being slow, and must still be confirmed.
    fewest = standard.looks.first if standard.confirms else FEWEST_PAIRS
    at_look = standard.looks.includes(count)
    if count < fewest or not (at_look or count == fewest or inquiry.out_of_budget):
        return False
    findings = inquiry.findings = inquiry.judge(standard, inquiry.gate.metrics)
    if inquiry.out_of_budget:
        return True
    undecided = [
        finding.metric
        for finding in findings
        if (finding.gated and finding.verdict is Verdict.INCONCLUSIVE)
        or (is_suspect(finding) and not finding.confirmed)
    ]
    if not standard.confirms:
        return any(map(is_suspect, findings)) or (at_look and not undecided)
    # Once there is an alert, only the median is worth more time.
    return not undecided or (any(f.is_alert for f in findings) and "latency" not in undecided)


def _conclude(inquiry: Inquiry, rerun: Standard) -> None:
    evidence = inquiry.evidence
    if inquiry.failed:
        return
    if len(evidence.screening) < FEWEST_PAIRS:
        inquiry.fail(OUT_OF_TIME)
        return
    standard = rerun if len(evidence.rerun) >= FEWEST_PAIRS else SCREENING
    findings = inquiry.judge(standard, list(METRICS))
    inquiry.findings = [
        _annotate(finding, inquiry) for finding in findings if finding.gated or finding.interval
    ]


def _annotate(finding: Finding, inquiry: Inquiry) -> Finding:
    unconfirmed = finding.verdict in (Verdict.SLOWER, Verdict.FASTER) and not finding.confirmed
    if not finding.gated or not (unconfirmed or finding.verdict is Verdict.INCONCLUSIVE):
        return finding
    if any(other.is_alert for other in inquiry.findings):
        remedy = "Measuring stopped once another metric was confirmed."
    else:
        key = "`budget`" if inquiry.out_of_budget else "`budget` under [run]"
        remedy = f"Raise {key}, or the threshold; `laggard calibrate` suggests one."
    high = max(finding.interval[1] if finding.interval else math.inf, 0)
    note = f"In {inquiry.evidence.seconds:.1f} s, only a change above {high:.1%} was ruled out."
    return replace(finding, verdict=Verdict.INCONCLUSIVE, note=f"{note} {remedy}")
