"""A pair that runs under the profiler."""

from pathlib import Path

from bot.errors import BenchmarkError
from bot.measure import schedule
from bot.measure.bench import Bench, Match

PROFILED_SECONDS, FEWEST_PROFILED, MOST_PROFILED = 0.1, 3, 30


def profile(bench: Bench, match: Match) -> tuple[bytes, bytes, int]:
    """Both sides' traces, and how many calls at the end of each came after the warm-up."""
    if not bench.fits_both(match):
        raise BenchmarkError("both sides do not fit in memory at once")
    case, prefix = match.case, bench.scratch / "profile"
    with (
        bench.contender(case, match.base, "base", profile=f"{prefix}-base") as base,
        bench.contender(case, match.head, "head", profile=f"{prefix}-head") as head,
    ):
        calls = round(PROFILED_SECONDS / max(base.call, head.call))
        calls = min(max(calls, FEWEST_PROFILED), MOST_PROFILED)
        bench.play(case, [base, head], schedule.Schedule(calls, dropped=0, kept=1))
        traces = [Path(side.ask("inspect")["path"]).read_bytes() for side in (base, head)]
    return traces[0], traces[1], calls
