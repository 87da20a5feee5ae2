"""Puts each result of a run back in its sweep."""

from collections.abc import Sequence

from bot.config import Case
from bot.config.values import SUFFIX
from bot.publish.terminal.sweep_cell import Cell
from bot.results.evidence import Evidence
from bot.results.findings import Verdict
from bot.results.report import Report
from bot.stats import metrics


def cells(cases: Sequence[Case], report: Report) -> list[Cell]:
    evidence = {item.benchmark: item for item in report.evidence}
    failed = {finding.benchmark for finding in report.with_verdict(Verdict.FAILED)}
    names = dict.fromkeys([*evidence, *(finding.benchmark for finding in report.findings)])
    return [
        _cell(case, name, evidence.get(name), name in failed)
        for case in cases
        for name in (filter(case.covers, names) if case.benchmark.may_have_parts else [case.name])
    ]


def _cell(case: Case, name: str, evidence: Evidence | None, has_failed: bool) -> Cell:
    runs, reference = (evidence.alone, evidence.reference) if evidence else ([], [])
    return Cell(
        name,
        case.own.name,
        name.removeprefix(case.name)[1:-1],
        ({"rows": case.rows} if case.rows else {}) | case.dims,
        case.runtime,
        case.provider.removesuffix(SUFFIX).lower(),
        case.threads,
        "failed" if has_failed else "ok" if runs else "skipped",
        (runs[0].reported if runs else {}) | metrics.summarize(runs),
        metrics.value(reference, "latency") if reference else None,
    )
