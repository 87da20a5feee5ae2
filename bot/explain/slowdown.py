"""Why a case got slower, and whether it still computes the same thing."""

from dataclasses import replace

from bot.errors import BenchmarkError
from bot.explain import cause_wording, model_or_runtime, operators
from bot.explain.added_time import Gain
from bot.explain.checks import check
from bot.explain.profiling import profiles
from bot.progress import Progress
from bot.results.explanation import Doubt
from bot.results.findings import Finding, worst_first
from bot.results.profile import Profile
from bot.workloads.testbed import Bench, Match

TIMED_BY_PROFILE = ("latency", "mean", "p95", "p99")


def explain(
    findings: list[Finding], match: Match, bench: Bench, progress: Progress, has_time: bool = True
) -> list[Finding]:
    findings = check(findings, match, bench)
    has_profile = match.case.is_model or match.case.benchmark.profile
    if not has_profile or not any(map(_is_slower, findings)):
        return findings
    if not has_time:
        bench.notes.append(f"{match.case.name} was not profiled: the run's time was up.")
        return findings
    progress(f"Explaining {match.case.name}", 0.0)
    for step, failure in ((_with_operators, "profiled"), (_with_split, "run on both runtimes")):
        try:
            findings = step(findings, match, bench)
        except Exception as error:  # whatever goes wrong here, the verdict stands
            bench.notes.append(f"{match.case.name} could not be {failure}. {error}")
    return [replace(finding, why=cause_wording.why(finding)) for finding in findings]


def _is_slower(finding: Finding) -> bool:
    return finding.is_slowdown and bool(finding.base and finding.change and finding.change > 0)


def _with_operators(findings: list[Finding], match: Match, bench: Bench) -> list[Finding]:
    case = match.case
    timed = [
        f
        for f in worst_first(findings)
        if _is_slower(f) and f.metric in (*TIMED_BY_PROFILE, *case.reported[:1])
    ]
    if not timed:
        return _with_graphs(findings, match, bench) if case.is_model else findings
    found = _account(timed[0], match, profiles(match, bench), frozenset())
    if found.explanation.doubt is Doubt.NOISE:
        found = _account(timed[0], match, profiles(match, bench, is_second=True), found.suspects)
    return [found.attach(finding) if finding in timed else finding for finding in findings]


def _with_graphs(findings: list[Finding], match: Match, bench: Bench) -> list[Finding]:
    found = operators.untimed(*profiles(match, bench))
    return [replace(f, explanation=found) if _is_slower(f) else f for f in findings]


def _account(
    slower: Finding, match: Match, sides: tuple[Profile, Profile], suspects: frozenset[str]
) -> operators.Account:
    by_mean, change = slower.metric in TIMED_BY_PROFILE[1:], slower.change or 0.0
    usual = slower.base if match.case.is_model else None
    if usual:
        increase = usual * change
    else:  # If inference made a whole command slower, it grew by at least the same fraction.
        gain = Gain.of(sides[0].calls, sides[1].calls, by_mean)
        increase = max(gain.change, gain.base * change)
    if not increase:
        raise BenchmarkError("The calls in its profile took no time.")
    return operators.account(*sides, increase, usual=usual, by_mean=by_mean, suspects=suspects)


def _with_split(findings: list[Finding], match: Match, bench: Bench) -> list[Finding]:
    splits = model_or_runtime.splits(list(filter(_is_slower, findings)), match, bench)
    return [replace(finding, split=splits.get(finding.metric)) for finding in findings]
