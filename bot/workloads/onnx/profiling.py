"""A pair that runs under the profiler."""

import contextlib
from pathlib import Path

from bot.process import schedule
from bot.workloads.testbed import Bench, Match

PROFILED_SECONDS, FEWEST_PROFILED, MOST_PROFILED = 0.15, 8, 30


def profile(bench: Bench, match: Match) -> tuple[Path, Path, int]:
    """Both sides' traces, and how many calls at the end of each came after the warm-up."""
    case, sides, traces, plan = match.case, ["base", "head"], [], None
    for group in [sides] if bench.fits_both(match) else [[side] for side in sides]:
        with contextlib.ExitStack() as running:
            contenders = [
                running.enter_context(
                    bench.contender(
                        case, getattr(match, side), side, profile=str(bench.scratch / side)
                    )
                )
                for side in group
            ]
            plan = plan or _plan(max(contender.call for contender in contenders))
            bench.play(case, contenders, plan)
            traces += [Path(contender.ask("inspect")["path"]) for contender in contenders]
    assert plan
    return traces[0], traces[1], plan.turns


def _plan(call: float) -> schedule.Schedule:
    """Never in slices: the profiler's clock would run on while the process is stopped."""
    calls = min(max(round(PROFILED_SECONDS / call), FEWEST_PROFILED), MOST_PROFILED)
    return schedule.Schedule(calls, dropped=0, kept=1)
