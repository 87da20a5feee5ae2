"""Why a case got slower, and whether it still computes the same thing."""

from dataclasses import replace

from bot.analysis import operators
from bot.errors import BenchmarkError
from bot.flows import crossing
from bot.flows.checking import check
from bot.flows.profiling import profiles
from bot.measure.bench import Bench, Match
from bot.model.explanation import Doubt
from bot.model.findings import Finding
from bot.model.progress import Progress
from bot.render import causes

TIMED_BY_PROFILE = ("latency", "mean", "p95", "p99")


def explain(
    findings: list[Finding], match: Match, bench: Bench, progress: Progress, has_time: bool = True
) -> list[Finding]:
    findings = check(findings, match, bench)
    if not match.case.is_model or not any(map(_is_slower, findings)):
        return findings
    if not has_time:
        bench.notes.append(f"{match.case.name} was not profiled: the run's time was up.")
        return findings
    progress(f"Explaining {match.case.name}", 0.0)
    for step, failure in (
        (_with_operators, "profiled"),
        (_with_split, "run on both runtimes"),
    ):
        try:
            findings = step(findings, match, bench)
        except BenchmarkError as error:
            bench.notes.append(f"{match.case.name} could not be {failure}. {error}")
    return [replace(finding, why=causes.why(finding)) for finding in findings]


def _is_slower(finding: Finding) -> bool:
    return finding.is_slowdown and bool(finding.base and finding.change and finding.change > 0)


def _with_operators(findings: list[Finding], match: Match, bench: Bench) -> list[Finding]:
    timed = [f for f in findings if _is_slower(f) and f.metric in TIMED_BY_PROFILE]
    if not timed:
        return findings
    lead, usual = timed[0], timed[0].base or 0.0

    def account(suspects: frozenset[str]) -> operators.Account:
        return operators.account(
            *profiles(match, bench),
            usual * (lead.change or 0.0),
            usual=usual,
            by_mean=lead.metric != "latency",
            suspects=suspects,
        )

    found = account(frozenset())
    if found.explanation.doubt is Doubt.NOISE:
        found = account(found.suspects)
    return [found.attach(finding) if finding in timed else finding for finding in findings]


def _with_split(findings: list[Finding], match: Match, bench: Bench) -> list[Finding]:
    splits = crossing.splits(list(filter(_is_slower, findings)), match, bench)
    return [replace(finding, split=splits.get(finding.metric)) for finding in findings]
