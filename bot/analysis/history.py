"""Which earlier commit a new one is compared with, and what is stored about it."""

import math
from collections.abc import Mapping, Sequence

from bot.model.findings import Verdict, worst_of_each_case
from bot.model.history import Record, StoredCase
from bot.model.metrics import Gate
from bot.model.report import Report

DIGITS = 4


def choose_control(
    name: str, gate: Gate, ancestors: Sequence[str], records: Mapping[str, Record]
) -> str | None:
    """The nearest measured ancestor, or an older one if the changes since it add up.

    `ancestors` follow first parents, newest first.
    """
    stored = {
        c: records[c].cases[name] for c in ancestors if c in records and name in records[c].cases
    }
    nearest = next((commit for commit, case in stored.items() if case.values), None)
    if nearest is None:
        return next(iter(ancestors), None)
    control, worst = nearest, 1.0
    totals = dict.fromkeys(gate.thresholds, 0.0)
    case = stored[nearest]
    # A confirmed slowdown has been reported, and is the level that later commits start from.
    while case.changes and case.verdict is not Verdict.SLOWER and case.control in ancestors:
        for metric, threshold in gate.thresholds.items():
            totals[metric] += math.log1p(case.changes.get(metric, (0.0,))[0])
            if (excess := totals[metric] / math.log1p(threshold)) > worst:
                control, worst = case.control or control, excess
        if (earlier := stored.pop(case.control or "", None)) is None:
            break
        case = earlier
    return control


def make_record(report: Report, controls: Mapping[str, str | None], time: str) -> Record:
    verdicts = {f.benchmark: f.verdict for f in worst_of_each_case(report.findings)}
    runtimes = {case.benchmark: run.runtime for case in report.evidence for run in case.head_runs}
    cases = {
        name: StoredCase(
            verdicts.get(name, Verdict.UNCHANGED if control else Verdict.ADDED),
            control,
            runtimes.get(name, ""),
            {},
            {},
        )
        for name, control in controls.items()
    }
    for measured in report.measurements:
        cases[measured.benchmark].values[measured.metric] = float(f"{measured.value:.{DIGITS}g}")
    for finding in report.findings:
        if finding.gated and finding.change is not None and finding.interval:
            change, low, high = (round(n, DIGITS) for n in (finding.change, *finding.interval))
            cases[finding.benchmark].changes[finding.metric] = max(change, -0.9999), low, high
    return Record(report.head, report.config, time, report.machine, cases)
