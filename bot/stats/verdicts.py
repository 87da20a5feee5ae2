"""From pairs to the verdict on each metric."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.results.evidence import Pair, Run
from bot.results.findings import Finding, LimitState, Verdict
from bot.results.metrics import METRICS, Gate
from bot.stats import metric_values
from bot.stats.intervals import Estimate, Looks

LARGE_MODEL = 100_000_000
FIRST_LOOK = 4


@dataclass(frozen=True)
class Stage:
    """Screening or the rerun, and how much proof it asks for."""

    looks: Looks
    false_alarm: float
    """The chance that one metric of one case is called slower when it is not."""
    confirms: bool


def judge(name: str, pairs: Sequence[Pair], metric: str, gate: Gate, stage: Stage) -> Finding:
    threshold, gated = gate.thresholds.get(metric), metric in gate.metrics
    floor = gate.floors.get(metric)
    if not (changes := metric_values.log_changes(pairs, metric)):
        # What is gated unasked is gated only where it exists.
        is_asked = gated and (not floor or metric in gate.limits)
        return replace(unmeasurable(name, metric), gated=is_asked)
    estimate = Estimate.of(changes, stage.looks, depends_on_order(pairs, metric))
    low, high = estimate.interval(stage.false_alarm)
    base = metric_values.value([pair.base for pair in pairs], metric)
    head = metric_values.value([pair.head for pair in pairs], metric)
    change, bar, (least, most) = estimate.change, threshold or gate.threshold, estimate.interval()
    if floor:
        # A process loads once, and a cold cache can make that far slower. So the middle pair
        # speaks for all, and clears it: an interval would take many more pairs than the calls need.
        change = most = min(max(math.expm1(statistics.median(changes)), least), most)
        bar = max(bar, floor / (base or floor))
    if low > 0 and change > bar:
        verdict = Verdict.SLOWER
    elif (
        high < 0 and _is_better(change, threshold or bar) and (base or 0) * -change >= (floor or 0)
    ):
        verdict = Verdict.FASTER
    elif most < bar or (metric == "peak_memory" and _peaks_within(pairs, bar)):
        verdict = Verdict.UNCHANGED
    else:
        verdict = Verdict.INCONCLUSIVE
    limit = gate.limits.get(metric)
    state = _limit_state(metric, limit, pairs, head, surely_worse=low > 0)
    if state is LimitState.BROKEN:
        verdict = Verdict.SLOWER
    elif state is LimitState.UNDECIDED:
        verdict = verdict if threshold and verdict is Verdict.SLOWER else Verdict.INCONCLUSIVE
    elif threshold is None:
        gated = False  # whatever the change, it has broken no limit
    return Finding(
        name,
        metric,
        verdict,
        change,
        estimate.interval(),
        confirmed=stage.confirms and verdict in (Verdict.SLOWER, Verdict.FASTER),
        gated=gated,
        base=base,
        head=head,
        threshold=threshold,
        limit=limit,
        limit_state=state,
        floor=floor,
        bar=bar,
    )


def depends_on_order(pairs: Sequence[Pair], metric: str) -> bool:
    """The side that loads a large model second may get memory that is several percent slower.

    Sizes take a few values, which can agree within each order by chance and so look precise.
    """
    return _is_large(pairs) and METRICS[metric].unit != "B"


def _is_large(pairs: Sequence[Pair]) -> bool:
    return pairs[0].head.model_size > LARGE_MODEL


def _peaks_within(pairs: Sequence[Pair], bar: float) -> bool:
    """A large model loads to one of a few peaks by chance, and no mean of those settles soon."""
    if not _is_large(pairs) or len(pairs) < FIRST_LOOK:
        return False
    seen_twice = sorted(pair.base.peak_memory for pair in pairs)[-2]
    return max(pair.head.peak_memory for pair in pairs) < seen_twice * (1 + bar)


def is_suspect(finding: Finding) -> bool:
    """Whether the estimate alone, however noisy, is worth a rerun."""
    if finding.limit_state in (LimitState.BROKEN, LimitState.UNDECIDED):
        return True
    if finding.threshold is None or finding.change is None:
        return False
    if finding.floor and finding.interval:
        # While noise could explain it, two more pairs cost less than a rerun.
        low, high = finding.interval
        return finding.verdict is not Verdict.UNCHANGED and not low <= 0 <= high
    if finding.verdict is Verdict.UNCHANGED and finding.change > 0:
        return False
    return finding.change > finding.threshold or _is_better(finding.change, finding.threshold)


def check_limits(name: str, runs: Sequence[Run], gate: Gate) -> list[Finding]:
    """For a case with no base. The limits that these runs break, or that cannot be checked."""
    findings = []
    for metric, limit in gate.limits.items():
        if (head := metric_values.value(runs, metric)) is None:
            findings.append(unmeasurable(name, metric))
        elif METRICS[metric].breaks(head, limit):
            state = LimitState.BROKEN
            findings.append(
                Finding(name, metric, Verdict.SLOWER, head=head, limit=limit, limit_state=state)
            )
    return findings


def unmeasurable(name: str, metric: str) -> Finding:
    note = f"{metric} cannot be measured here. Take it out of `thresholds` and `limits`."
    return Finding(name, metric, Verdict.FAILED, note=note)


def _is_better(change: float, threshold: float) -> bool:
    return (1 + change) * (1 + threshold) < 1


def _limit_state(
    metric: str, limit: float | None, pairs: Sequence[Pair], head: float | None, surely_worse: bool
) -> LimitState | None:
    if limit is None or head is None:
        return None
    if not METRICS[metric].breaks(head, limit):
        return LimitState.MET
    # By most processes, or one stall on the base would excuse the head.
    over = [
        METRICS[metric].breaks(metric_values.value([pair.base], metric) or 0.0, limit)
        for pair in pairs
    ]
    if sum(over) * 2 > len(over):
        return LimitState.ALREADY_BROKEN
    # Equal models can fall on both sides of a limit by chance.
    return LimitState.BROKEN if surely_worse else LimitState.UNDECIDED
