"""The sizes of slowdowns, in a form that fits a comment, and which later ones they cover."""

import math
from collections.abc import Iterable
from dataclasses import replace

from bot.results import short_hash
from bot.results.findings import Finding, without_echoes, worst_first
from bot.results.metrics import METRICS, QUALITY, SWAY
from bot.results.report import Report

LABEL = "perf-accepted"
SCALE = 1000
METRIC_DIGITS = 3
LEAST_GROWTH = 0.03
"""For a limit, which has no threshold."""

DISTANCE_SWAY = 70
"""Runners round differently, so a distance of outputs may grow by a tenth."""

Sizes = dict[str, tuple[int, int]]
"""By finding: the log of its change, and half the width of its interval, in thousandths."""


def digest(text: str) -> str:
    return short_hash.digest(text, 8)


def sizes(findings: Iterable[Finding]) -> Sizes:
    """Worst first. A mean that only echoes its median is left out."""
    return {_key(f, f.metric): _size(f) for f in worst_first(without_echoes(list(findings)))}


def benchmark_digest(key: str) -> str:
    return key[:-METRIC_DIGITS]


def covers(accepted: Sizes, finding: Finding) -> bool:
    """Larger means by more than the threshold, and more than two measurements differ by chance."""
    # `sizes` keeps only the median where another metric echoed it.
    metrics = [finding.metric, "latency"] if finding.may_echo_median else [finding.metric]
    size, spread = _size(finding)
    least = SCALE * math.log1p(finding.threshold or LEAST_GROWTH)
    earlier = filter(None, (accepted.get(_key(finding, metric)) for metric in metrics))
    is_steady = METRICS[finding.metric].unit == "B" or finding.metric == QUALITY
    sway = SWAY * size if finding.change and not is_steady else 0
    return any(size - was <= max(least, sway, math.hypot(spread, noise)) for was, noise in earlier)


def apply(accepted: Sizes, report: Report) -> Report:
    marked = [replace(f, accepted=f.is_acceptable and covers(accepted, f)) for f in report.findings]
    return replace(report, findings=marked)


def _key(finding: Finding, metric: str) -> str:
    kind = metric if finding.change is not None else f"{metric} limit"
    return digest(finding.benchmark) + digest(kind)[:METRIC_DIGITS]


def _size(finding: Finding) -> tuple[int, int]:
    if finding.distance is not None:
        return _log(finding.distance), DISTANCE_SWAY
    if finding.change is None:  # a broken limit with no base, so its own value stands in
        value = finding.head or 0.0
        if value < 0:  # a score, and worse than any that is positive
            return _log(-value) - 2 * _log(0), 0
        return (-1 if METRICS[finding.metric].higher_is_better else 1) * _log(value), 0
    low, high = finding.interval or (0.0, 0.0)
    return _log(1 + finding.change), (_log(1 + high) - _log(1 + low)) // 2


def _log(value: float) -> int:
    return round(SCALE * math.log(max(1e-12, min(value, 1e18))))
