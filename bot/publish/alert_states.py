"""The alerts in a report's records, under the names that its findings have."""

from dataclasses import replace

from bot.results.findings import Finding
from bot.results.matrix import on_runner
from bot.results.records import Alert, Record, State
from bot.results.report import Report


def recorded(report: Report) -> list[Alert]:
    records = [(report.record, ""), *((part.record, part.job.runner) for part in report.sources)]
    return [
        _named(report, a, runner) for record, runner in records if record for a in record.alerts
    ]


def about(alerts: list[Alert], findings: list[Finding]) -> list[Finding]:
    names = {alert.benchmark for alert in alerts}
    return [finding for finding in findings if finding.benchmark in names]


def accept(report: Report, alerts: list[Alert]) -> Report:
    if not alerts:
        return report

    def mark(each: Report) -> Report:
        covered = about(alerts, each.alerts)
        findings = [replace(f, accepted=True) if f in covered else f for f in each.findings]
        culprits = [mark(c) if c.head == alerts[0].last_slow else c for c in each.culprits]
        return replace(each, findings=findings, culprits=culprits)

    return _restate(mark(report), alerts, State.ACCEPTED)


def forget(report: Report, alerts: list[Alert]) -> Report:
    return _restate(report, alerts, None)


def _restate(report: Report, alerts: list[Alert], state: State | None) -> Report:
    def edited(record: Record | None, runner: str) -> Record | None:
        if record is None:
            return None
        others = [alert for alert in record.alerts if _named(report, alert, runner) not in alerts]
        changed = [replace(a, state=state) for a in record.alerts if state and a not in others]
        return replace(record, alerts=others + changed)

    parts = [replace(part, record=edited(part.record, part.job.runner)) for part in report.sources]
    return replace(report, record=edited(report.record, ""), sources=parts)


def _named(report: Report, alert: Alert, runner: str) -> Alert:
    """A merge of several kinds of runner adds the kind to each name."""
    name = on_runner(alert.benchmark, runner)
    has_kinds = any(finding.benchmark == name for finding in report.findings)
    return replace(alert, benchmark=name) if has_kinds else alert
