"""From scores of quality to their verdict. Most have no noise, and they may be negative."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

from bot.config.quality import THRESHOLD
from bot.results.findings import Finding, LimitState, Verdict
from bot.results.metrics import QUALITY
from bot.stats.intervals import Estimate
from bot.stats.metric_values import RATIO_TO_ZERO
from bot.stats.sequential import FALSE_ALARM, RERUN_LOOKS

NOISY = (
    "The score varies from run to run by too much to tell. "
    "Score more data, or raise `thresholds.quality`."
)


def judge(
    name: str, pairs: Sequence[tuple[float, float]], threshold: float | None, limit: float | None
) -> Finding:
    """`pairs` are a rerun's, of base and head. One stands for a score without noise."""
    base, head = map(statistics.fmean, zip(*pairs, strict=True))
    changes = [_log_change(*pair) for pair in pairs]
    low = high = change = math.expm1(statistics.fmean(changes))
    interval = change, change
    if pairs[1:]:
        estimate = Estimate.of(changes, RERUN_LOOKS)
        interval, (low, high) = estimate.interval(), estimate.interval(FALSE_ALARM)
    state = None if limit is None else _limit_state(base, head, limit, surely_worse=low > 0)
    is_gated = bool(threshold) or limit is not None
    bar = threshold if is_gated else THRESHOLD
    if state is LimitState.BROKEN or (bar and low > 0 and change > bar):
        verdict = Verdict.SLOWER
    elif state is LimitState.UNDECIDED or (bar and interval[1] > bar):
        verdict = Verdict.INCONCLUSIVE
    elif bar and high < 0 and (1 + change) * (1 + bar) < 1:
        verdict = Verdict.FASTER
    else:
        verdict = Verdict.UNCHANGED
    finding = Finding(name, QUALITY, verdict, change, interval, base=base, head=head, limit=limit)
    return replace(
        finding,
        confirmed=verdict in (Verdict.SLOWER, Verdict.FASTER),
        gated=is_gated,
        threshold=threshold,
        limit_state=state,
        note=NOISY if verdict is Verdict.INCONCLUSIVE else "",
    )


def _log_change(base: float, head: float) -> float:
    """Positive for worse. A negative score, such as a loss with its sign turned, grows by that."""
    if min(base, head) > 0 or max(base, head) < 0:
        ratio = math.log(abs(base)) - math.log(abs(head))
        return max(-20.0, min(20.0, ratio if base > 0 else -ratio))
    return 0.0 if head == base else math.copysign(math.log(RATIO_TO_ZERO), base - head)


def _limit_state(base: float, head: float, limit: float, surely_worse: bool) -> LimitState:
    if head >= limit:
        return LimitState.MET
    if base < limit:
        return LimitState.ALREADY_BROKEN
    return LimitState.BROKEN if surely_worse else LimitState.UNDECIDED
