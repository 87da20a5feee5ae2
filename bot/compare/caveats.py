"""What a report's reader should know about its evidence."""

from collections.abc import Iterable, Sequence
from statistics import median

from bot import units
from bot.compare.plan import Plan
from bot.config import Case
from bot.results.evidence import Evidence
from bot.results.findings import Finding, Verdict, failure
from bot.stats.metric_values import undisturbed

NOTABLE_WAIT, NOTABLE_GROWTH = 0.1, 1.1
MOST_NAMED = 5
NO_SOAK = "It had no soak, for which its `budget` is too short or its thresholds are off."


def caveats(cases: list[Case], evidence: list[Evidence]) -> list[str]:
    runs = [run for case in evidence for run in case.head_runs]
    share = sum(sum(run.waits) for run in runs) / (sum(sum(run.samples) for run in runs) or 1)
    notes = [f"Other work had the CPU for {share:.0%} of the time."] if share > NOTABLE_WAIT else []
    steps = {case.name: case.round for case in cases if case.benchmark.stream and case.callers < 2}
    notes += filter(
        None, (_growth(e, steps[e.benchmark]) for e in evidence if e.benchmark in steps)
    )
    notes += [
        f"The base ran on onnxruntime {pair.base.runtime}, and the head on {pair.head.runtime}."
        for case in evidence
        for pair in case.screening[:1]
        if len({pair.base.runtime, pair.head.runtime} - {""}) == 2
    ]
    # Those from [defaults] may be meant for other models, or may be misspelled.
    dims = {case.name: case.dims for case in cases}
    return notes + [
        f"{item.benchmark} has no axis named {axis!r}, so that part of `dims` had no effect."
        for item in evidence
        for run in item.head_runs[:1]
        for axis in dims[item.benchmark]
        if not any(axis in axes for axes in run.axes.values())
    ]


def _growth(stream: Evidence, steps: int) -> str:
    """From the first tenth of a stream to its last, on the head."""
    runs, part = [undisturbed(run)[:steps] for run in stream.head_runs], max(steps // 10, 1)
    ends = [(median(run[:part]), median(run[-part:])) for run in runs]
    if not ends or min(last / first for first, last in ends) < NOTABLE_GROWTH:
        return ""
    first, last = (units.show(median(end), units.SECONDS) for end in zip(*ends, strict=True))
    return f"A step of {stream.benchmark} grows from {first} to {last} over {steps:,} steps."


def calls_behind_passes(judged: Iterable[tuple[Evidence, list[Finding]]]) -> list[str]:
    """For cases that can hold state, of which a pass says nothing beyond those calls."""
    passes = sorted(
        (_calls(case), case.benchmark, bool(case.soaks))
        for case, findings in judged
        if not any(f.is_alert or (f.gated and f.verdict is Verdict.FAILED) for f in findings)
    )
    notes = [
        f"The verdict on {name} rests on {calls:,} "
        + ("calls in a row on each side." if is_soaked else f"timed samples a process. {NO_SOAK}")
        for calls, name, is_soaked in passes[:MOST_NAMED]
    ]
    if rest := passes[MOST_NAMED:]:
        notes.append(f"Those on {len(rest):,} more rest on at least {rest[0][0]:,} calls each.")
    return notes


def _calls(case: Evidence) -> int:
    soak = case.soaks[0].soak if case.soaks else None
    return soak.calls if soak else len(case.screening[0].head.samples)


def unknown_parts(asked: Sequence[Case], plan: Plan) -> list[Finding]:
    """Fails the parts that were asked for by name, and that neither side has."""
    present = {finding.benchmark for finding in plan.findings} | {case.name for case in plan.cases}
    return [
        failure(name, "There is no such part. `laggard run` lists those that there are.")
        for case in asked
        for name in case.picked
        if name not in present and case.name not in present
    ]
