"""The wording that comments and the terminal share. Backticks mark names."""

from collections import Counter

from bot import units
from bot.explain import output_wording
from bot.publish import quality_wording
from bot.results import changes
from bot.results.findings import (
    OUTPUTS,
    Finding,
    LimitState,
    Verdict,
    without_echoes,
    worst_of_each_case,
)
from bot.results.metrics import METRICS, PHASES, QUALITY
from bot.results.report import Report
from bot.words import counted, label, name, percent, signed

COLUMNS = ["Benchmark", "Base", "Head", "Change (95% interval)"]
"""Of a table of findings, before the verdict."""
FAULTS = {OUTPUTS: "fails the check of its outputs", QUALITY: "could not be scored for quality"}


def headline(report: Report) -> str:
    cases = worst_of_each_case(report.findings)
    skipped = [finding for finding in report.findings if finding.is_skipped]
    if not cases and not report.base:
        return "Measured, with no base to compare"
    if not cases:
        return _uncompared(skipped, 0) if skipped else "No limit is broken"
    worst = cases[0]
    subject = name(worst.benchmark)
    if worst.is_slowdown:
        state = "accepted" if worst.accepted else "confirmed by a rerun"
        return f"{_alert(worst, report)}, {state}"
    if worst.verdict is Verdict.SLOWER:
        return f"{_alert(worst, report)}, not confirmed by a rerun"
    if worst.verdict is Verdict.FAILED:
        fault = "has other outputs, accepted" if worst.accepted else FAULTS.get(worst.metric)
        return f"{subject} {fault or 'could not be measured'}"
    if moved := next((finding for finding in report.findings if finding.moved), None):
        nodes = counted(sum(move.nodes for move in moved.moved), "more node")
        return f"{name(moved.benchmark)} runs {nodes} on {output_wording.destinations(moved)}"
    if worst.metric == OUTPUTS:
        return f"The outputs of {subject} could not be checked"
    if worst.verdict is Verdict.INCONCLUSIVE:
        what = "A loss in the quality" if worst.metric == QUALITY else "A slowdown"
        return f"{what} of {subject} could not be ruled out"
    return _passed(cases, skipped, quality_wording.trade(report, worst.benchmark))


def other_trades(report: Report) -> list[str]:
    """Speed beside quality, for each case whose quality moved and that the headline leaves out."""
    cases, told = [f.benchmark for f in report.findings if f.is_trade], headline(report)
    trades = ((name(case), quality_wording.trade(report, case)) for case in cases)
    return [f"{case}: {trade}" for case, trade in trades if case not in told or trade not in told]


def _passed(cases: list[Finding], skipped: list[Finding], trade: str) -> str:
    """Says "No slowdown" only where that was shown of every case."""
    worst, subject = cases[0], name(cases[0].benchmark)
    shown = [case for case in cases if case.verdict in (Verdict.UNCHANGED, Verdict.FASTER)]
    if uncompared := cases[: len(cases) - len(shown)] + skipped:
        return _uncompared(uncompared, len(shown))
    if trade:
        return f"No slowdown, and {subject} is {trade}"
    if worst.verdict is Verdict.FASTER and worst.metric == "latency" and worst.change:
        return f"No slowdown, and {subject} takes {percent(worst.change)}% less time"
    return "No slowdown"


def _alert(finding: Finding, report: Report) -> str:
    subject, metric = name(finding.benchmark), METRICS[finding.metric]
    trade = quality_wording.trade(report, finding.benchmark)
    if finding.limit_state is LimitState.BROKEN and finding.limit is not None:
        limit = units.show(finding.limit, metric.unit)
        broken = f"{subject} breaks its limit of {limit} for {metric.title}"
        return f"{broken}: {trade}" if trade else broken
    if trade and finding.metric == QUALITY:
        return f"{subject} is worse: {trade}"
    if trade and finding.metric == "latency":
        return f"{subject} is {trade}"
    return f"{subject} is {changes.worse(finding.change or 0.0, finding.metric)}"


def _uncompared(findings: list[Finding], others: int) -> str:
    first, more = findings[0], len(findings) - 1
    reason = {Verdict.ADDED: "new", Verdict.REMOVED: "removed"}.get(first.verdict, "skipped")
    subject = f"{name(first.benchmark)} ({reason})" + (f" and {more:,} more" if more else "")
    rest = f"; {counted(others, 'other case')} {'is' if others == 1 else 'are'} no slower"
    return f"{subject} {'were' if more else 'was'} not compared{rest * bool(others)}"


def tally(report: Report, pushed: str | None = None) -> str:
    counts = Counter(map(quality_wording.verdict, worst_of_each_case(report.findings)))
    sides = [name(label(side)) for side in (report.base, pushed or report.head) if side]
    return " · ".join(
        [*(f"{count} {verdict}" for verdict, count in counts.items()), " → ".join(sides)]
    )


def notable(report: Report) -> list[Finding]:
    """What a reader should see first: medians, limits in doubt, and other metrics that moved."""
    timed = {finding.benchmark for finding in report.findings if finding.metric == "latency"}
    news = {
        (f.benchmark, f.metric)
        for f in without_echoes(report.findings)
        if f.metric in ("latency", *PHASES, QUALITY)
        or f.benchmark not in timed
        or f.verdict is not Verdict.UNCHANGED
    }
    return [
        f
        for f in report.findings
        if f.limit_state not in (None, LimitState.MET)
        or f.is_in_doubt
        or f.is_trade
        or (f.gated and (f.benchmark, f.metric) in news)
    ]


def row_name(finding: Finding) -> str:
    title = METRICS[finding.metric].title
    return name(finding.benchmark) + ("" if finding.metric == "latency" else f" {title}")


def values(finding: Finding) -> tuple[str, str]:
    if finding.metric == QUALITY:  # 0 is a score like any other
        base, head = ("" if v is None else units.show(v, "") for v in (finding.base, finding.head))
        return base, head
    if not (like := finding.base or finding.head):
        return "", ""
    metric, unit = finding.metric, METRICS[finding.metric].unit
    base, head = (value(v, metric, unit, like) if v else "" for v in (finding.base, finding.head))
    return base, head


def value(amount: float, metric: str, unit: str, like: float | None = None) -> str:
    shown = units.show(amount, unit, like)
    if metric != "per_token" or amount <= 0:
        return shown
    return f"{shown} ({units.show(1 / amount, units.PER_SECOND).removesuffix('/s')}tokens/s)"


def change(finding: Finding) -> tuple[str, str]:
    """The estimate and its interval. People would quote an inconclusive one, so it is left out."""
    if finding.change is None or not finding.base:
        return "", ""
    estimate = f"{signed(finding.change)}%"
    if METRICS[finding.metric].higher_is_better and finding.change:
        estimate = changes.size(finding.change, finding.metric)
    ends = sorted(changes.of_value(end, finding.metric) for end in finding.interval or ())
    interval = "({} to {})".format(*map(signed, ends)) if ends else ""
    if finding.metric == QUALITY and len(set(ends)) == 1:  # a score without noise
        estimate, interval = f"{signed(quality_wording.move(finding))}%", ""
    return "" if finding.verdict is Verdict.INCONCLUSIVE else estimate, interval


def threshold(fraction: float, metric: str) -> str:
    """For a rate, the fall that it allows."""
    is_rate = METRICS[metric].higher_is_better
    return changes.size(fraction, metric) if is_rate else f"{fraction * 100:g}%"


def verdict(finding: Finding) -> str:
    parts = [quality_wording.verdict(finding)]
    if finding.limit is not None and finding.limit_state not in (None, LimitState.MET):
        limit = units.show(finding.limit, METRICS[finding.metric].unit)
        parts.append(f"limit {limit} {finding.limit_state}")
    elif finding.is_alert and finding.threshold:
        parts.append(f"threshold {threshold(finding.threshold, finding.metric)}")
        if finding.floor:
            parts[-1] += f" and {units.show(finding.floor, METRICS[finding.metric].unit)}"
    parts += ["accepted"] if finding.accepted else []
    return ", ".join(parts if finding.gated else [*parts, "not gated"])


def environment(report: Report) -> str:
    pairs = [pair for case in report.evidence for pair in case.screening[:1]]
    runs = [pair.base for pair in pairs] + [
        r for case in report.evidence for r in case.head_runs[:1]
    ]
    runtimes = " and ".join(dict.fromkeys(run.runtime for run in runs))
    parts = [
        report.machine.hardware,
        report.machine.system,
        runtimes and f"onnxruntime {runtimes}",
    ]
    return ", ".join(filter(None, parts))
