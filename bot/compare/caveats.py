"""What a report's reader should know about its evidence."""

from bot.compare.plan import Lineup
from bot.results.evidence import Evidence

NOTABLE_WAIT = 0.1


def caveats(lineup: Lineup, evidence: list[Evidence]) -> list[str]:
    return _skipped(lineup) + _preemption(evidence) + _unused_dims(lineup, evidence)


def _skipped(lineup: Lineup) -> list[str]:
    names = ", ".join(case.name for case in lineup.skipped)
    return [f"Skipped, as these sizes are past the `timeout`: {names}."] if names else []


def _preemption(evidence: list[Evidence]) -> list[str]:
    runs = [run for case in evidence for run in case.head_runs]
    share = sum(sum(run.waits) for run in runs) / (sum(sum(run.samples) for run in runs) or 1)
    return [f"Other work had the CPU for {share:.0%} of the time."] if share > NOTABLE_WAIT else []


def _unused_dims(lineup: Lineup, evidence: list[Evidence]) -> list[str]:
    """Those from [defaults], which may be meant for other models or may be misspelled."""
    cases = {c.name: c for c in [*(m.case for m in lineup.matches), *(c for c, _ in lineup.alone)]}
    return [
        f"{item.benchmark} has no axis named {axis!r}, so that part of `dims` had no effect."
        for item in evidence
        for run in item.head_runs[:1]
        for axis in cases[item.benchmark].dims
        if not any(axis in axes for axes in run.axes.values())
    ]
