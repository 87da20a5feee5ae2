"""Holds the false-alarm rate for jobs that did not know of each other. See docs/merging.md."""

from collections.abc import Sequence
from dataclasses import replace

from bot.results.evidence import Pair
from bot.results.findings import Finding, Verdict
from bot.results.metrics import SAMPLED
from bot.results.report import Report
from bot.stats import metric_values
from bot.stats.intervals import Estimate
from bot.stats.sequential import FALSE_ALARM, FEWEST_PAIRS, RERUN_LOOKS
from bot.stats.verdicts import depends_on_order

NOTE = (
    "Confirmed for one job, but not surely enough for all that were merged. "
    "Name every kind of runner in `runners`, so that each job measures enough."
)


def share_false_alarms(reports: Sequence[Report]) -> list[Report]:
    """A rerun's data is fresh, so the jobs that reran nothing have used none of the rate."""
    used = sum(r.job.share for r in reports if any(c.rerun or c.soak_rerun for c in r.evidence))
    if round(used, 9) <= 1:
        return list(reports)
    return [_judged_again(report, FALSE_ALARM * report.job.share / used) for report in reports]


def _judged_again(report: Report, rate: float) -> Report:
    # Only a case whose short pairs confirmed no slowdown is soaked.
    reruns = {
        c.benchmark: c.soak_rerun or c.rerun for c in report.evidence if c.soak_rerun or c.rerun
    }
    stages = {c.benchmark: bool(c.rerun) + bool(c.soak_rerun) for c in report.evidence}
    tests = sum(stages.get(f.benchmark, 0) for f in report.findings if f.threshold or f.limit)
    findings = [
        replace(finding, verdict=Verdict.INCONCLUSIVE, confirmed=False, note=NOTE)
        if finding.is_slowdown
        and finding.benchmark in reruns
        and finding.metric in SAMPLED  # only the job that measured any other can judge it
        and not _holds(finding, reruns[finding.benchmark], rate / max(tests, 1))
        else finding
        for finding in report.findings
    ]
    return replace(report, findings=findings)


def _holds(finding: Finding, pairs: list[Pair], rate: float) -> bool:
    changes = metric_values.log_changes(pairs, finding.metric) or []
    if len(changes) < FEWEST_PAIRS:
        return False
    by_order = depends_on_order(pairs, finding.metric)
    return Estimate.of(changes, RERUN_LOOKS, by_order).interval(rate)[0] > 0
