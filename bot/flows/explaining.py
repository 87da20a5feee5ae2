"""Why a case got slower."""

from dataclasses import replace

from bot.analysis import operators
from bot.config import CPU
from bot.errors import BenchmarkError
from bot.formats import ort_profile
from bot.measure.bench import Bench, Match
from bot.measure.profiling import profile
from bot.model.findings import Finding
from bot.model.progress import Progress

TIMED_BY_PROFILE = ("latency", "mean", "p95", "p99")


def explain(
    findings: list[Finding], match: Match, bench: Bench, progress: Progress
) -> list[Finding]:
    slower = [f for f in findings if f.is_alert and f.metric in TIMED_BY_PROFILE]
    # Off the CPU the profiler times kernel launches, which would name the wrong operators.
    if not slower or match.case.provider != CPU:
        return findings
    progress(f"Profiling {match.case.name}", 0.0)
    try:
        *traces, calls = profile(bench, match)
    except BenchmarkError as error:
        bench.notes.append(f"{match.case.name} could not be profiled: {error}")
        return findings
    lead = slower[0]
    base, head = (
        ort_profile.node_times(trace, calls, lead.metric != "latency") for trace in traces
    )
    increase = (lead.base or 0.0) * (lead.change or 0.0)
    cause, ranked = operators.likely_cause(base, head, increase), operators.differences(base, head)
    return [replace(f, operators=ranked, cause=cause) if f in slower else f for f in findings]
