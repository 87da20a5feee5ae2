"""Speed and quality on one line, as a trade of one for the other is judged."""

from bot.results import changes
from bot.results.findings import Finding, Verdict
from bot.results.metrics import QUALITY
from bot.results.report import Report
from bot.words import percent, signed

TIMES = 1.5
"""From this gain on, people speak of times and not of percent."""
VERDICTS = {Verdict.SLOWER: "worse", Verdict.FASTER: "better"}


def verdict(finding: Finding) -> str:
    words = VERDICTS if finding.metric == QUALITY else {}
    return words.get(finding.verdict, str(finding.verdict))


def trade(report: Report, case: str) -> str:
    """As in "2.1 times faster, quality −0.4%". Empty unless that case's was compared."""
    own = {f.metric: f for f in report.findings if f.benchmark == case}
    if QUALITY not in own or (score := own[QUALITY]).base is None:
        return ""
    return ", ".join(filter(None, [_speed(own.get("latency")), _quality(score)]))


def move(finding: Finding) -> float:
    """As a share of the base's size, since a score may be negative."""
    if finding.base and finding.head is not None:
        return (finding.head - finding.base) / abs(finding.base)
    return changes.of_value(finding.change or 0.0, QUALITY)


def _speed(finding: Finding | None) -> str:
    if not finding or finding.change is None or finding.change <= -1:
        return ""
    if finding.verdict is Verdict.FASTER:
        gain = 1 / (1 + finding.change)
        return f"{gain:.1f} times faster" if gain >= TIMES else f"{percent(gain - 1)}% faster"
    if finding.verdict is Verdict.SLOWER:
        return f"{percent(finding.change)}% slower"
    return "about as fast" if finding.verdict is Verdict.UNCHANGED else "perhaps slower"


def _quality(finding: Finding) -> str:
    if finding.verdict is Verdict.INCONCLUSIVE:
        return "quality in doubt"
    if not finding.change:
        return "quality unchanged"
    return f"quality {signed(move(finding))}%"
