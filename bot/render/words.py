"""The wording that comments and the terminal share. Backticks mark names."""

import re
from collections import Counter
from dataclasses import dataclass

from bot import units
from bot.model.evidence import Machine
from bot.model.findings import (
    OUTPUTS,
    Finding,
    LimitState,
    Verdict,
    telling_means,
    worst_of_each_case,
)
from bot.model.metrics import METRICS
from bot.model.report import Report

LONGEST_NAME = 200


@dataclass(frozen=True)
class Grid:
    """A table whose first `texts` columns hold text, and the rest numbers."""

    header: list[str]
    rows: list[list[str]]
    texts: int = 1


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey or that reorders text."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


def name(text: str) -> str:
    return "`" + (printable(text[:LONGEST_NAME]).replace("`", "'") or " ") + "`"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def label(side: str) -> str:
    return side[:7] if re.fullmatch(r"[0-9a-f]{40,64}", side) else side


def percent(fraction: float) -> str:
    value = abs(fraction) * 100
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}"


def signed(fraction: float) -> str:
    return ("−" if fraction < 0 else "+") + percent(fraction)


def headline(report: Report) -> str:
    cases = worst_of_each_case(report.findings)
    if not cases:
        return "No limit is broken" if report.base else "Measured, with no base to compare"
    worst = cases[0]
    subject = name(worst.benchmark)
    if worst.is_slowdown:
        return f"{_alert(worst)}, {'accepted' if worst.accepted else 'confirmed by a rerun'}"
    if worst.verdict is Verdict.SLOWER:
        return f"{_alert(worst)}, not confirmed by a rerun"
    if worst.verdict is Verdict.FAILED:
        fault = "fails the check of its outputs" if worst.has_wrong_outputs else None
        return f"{subject} {fault or 'could not be measured'}"
    if moved := next((finding for finding in report.findings if finding.moved), None):
        nodes = counted(sum(move.nodes for move in moved.moved), "more node")
        return f"{name(moved.benchmark)} runs {nodes} on the CPU"
    if worst.metric == OUTPUTS:
        return f"The outputs of {subject} could not be checked"
    if worst.verdict is Verdict.INCONCLUSIVE:
        return f"A slowdown of {subject} could not be ruled out"
    if worst.verdict is Verdict.FASTER and worst.metric == "latency" and worst.change:
        return f"No slowdown, and {subject} takes {percent(worst.change)}% less time"
    return "No slowdown"


def _alert(finding: Finding) -> str:
    subject, metric = name(finding.benchmark), METRICS[finding.metric]
    if finding.limit_state is LimitState.BROKEN and finding.limit:
        limit = units.show(finding.limit, metric.unit)
        return f"{subject} breaks its limit of {limit} for {metric.title}"
    size = percent(finding.change or 0.0)
    if finding.metric == "latency":
        return f"{subject} is {size}% slower"
    return f"{subject} is {size}% worse in {metric.title}"


def tally(report: Report, pushed: str | None = None) -> str:
    counts = Counter(finding.verdict for finding in worst_of_each_case(report.findings))
    sides = [name(label(side)) for side in (report.base, pushed or report.head) if side]
    return " · ".join(
        [*(f"{count} {verdict}" for verdict, count in counts.items()), " → ".join(sides)]
    )


def notable(report: Report) -> list[Finding]:
    """What a reader should see first. The mean is left out where it only echoes the median."""
    medians = {f.benchmark: f.verdict for f in report.findings if f.metric == "latency"}
    telling = telling_means(report.findings)
    return [
        finding
        for finding in report.findings
        if finding.limit_state not in (None, LimitState.MET)
        or (finding.metric == "mean" and finding.benchmark in telling)
        or (finding.gated and _adds_to(medians.get(finding.benchmark), finding))
    ]


def _adds_to(median: Verdict | None, finding: Finding) -> bool:
    echoes = finding.metric == "mean" and finding.verdict is median
    leads = finding.metric == "latency" or median is None
    return leads or not (echoes or finding.verdict is Verdict.UNCHANGED)


def row_name(finding: Finding) -> str:
    title = METRICS[finding.metric].title if finding.metric in METRICS else finding.metric
    return name(finding.benchmark) + ("" if finding.metric == "latency" else f" {title}")


def values(finding: Finding) -> tuple[str, str]:
    if not (like := finding.base or finding.head):
        return "", ""
    unit = METRICS[finding.metric].unit
    base, head = (units.show(v, unit, like) if v else "" for v in (finding.base, finding.head))
    return base, head


def change(finding: Finding) -> tuple[str, str]:
    """The estimate and its interval. People would quote an inconclusive one, so it is left out."""
    if finding.change is None or not finding.base:
        return "", ""
    estimate = "" if finding.verdict is Verdict.INCONCLUSIVE else f"{signed(finding.change)}%"
    return estimate, "({} to {})".format(*map(signed, finding.interval)) if finding.interval else ""


def verdict(finding: Finding) -> str:
    parts = [str(finding.verdict)]
    if finding.limit and finding.limit_state not in (None, LimitState.MET):
        limit = units.show(finding.limit, METRICS[finding.metric].unit)
        parts.append(f"limit {limit} {finding.limit_state}")
    elif finding.is_alert and finding.threshold:
        parts.append(f"threshold {finding.threshold * 100:g}%")
    parts += ["accepted"] if finding.accepted else []
    return ", ".join(parts if finding.gated else [*parts, "not gated"])


def hardware(machine: Machine) -> str:
    memory = units.show(machine.memory, units.BYTES)
    return ", ".join(filter(None, [machine.cpu, f"{machine.cpus} CPUs", memory, *machine.gpus]))


def environment(report: Report) -> str:
    pairs = [pair for case in report.evidence for pair in case.screening[:1]]
    runs = [pair.base for pair in pairs] + [
        r for case in report.evidence for r in case.head_runs[:1]
    ]
    runtimes = " and ".join(dict.fromkeys(run.runtime for run in runs))
    parts = [
        hardware(report.machine),
        report.machine.system,
        runtimes and f"onnxruntime {runtimes}",
    ]
    return ", ".join(filter(None, parts))
