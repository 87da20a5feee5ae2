"""How many turns a pair takes, and how long each is."""

import math
import random
import sys
from dataclasses import dataclass

from bot.config import Case
from bot.results.metrics import LONG_CALL, METRICS, Gate

WARM_UP = 0.005
TURN, SHARED_TURN = 0.004, 0.025
PAIRED = 0.02
SHORTEST_ALONE, LONGEST_ALONE = 0.08, 0.3
# After the other side's turn the caches are cold. A longer call refills them as it goes anyway.
COLD = 0.0005
LONGEST_COLD_CALL = 0.025
SLICE = 0.025
# Six single calls in each of four pairs meet a call in five that is slow, 199 times in 200.
FEWEST_TURNS, FEWEST_LONG_TURNS = 5, 6
MOST_CALLS_A_TURN, MOST_TURNS = 64, 50
MOST_CALLS_OF_A_PART = 384  # there may be thousands, and the report keeps every sample
# Reading the clock takes about 0.1 µs, so calls near that are timed several at once.
SHORTEST_SINGLE_CALL, SAMPLE = 1.5e-6, 2e-5
PROFILED, FEWEST_PROFILED, MOST_PROFILED = 0.15, 8, 30
WATCHED, MOST_WATCHED = 0.25, 5
COMMANDS, MOST_COMMAND_RUNS = 0.5, 10


@dataclass(frozen=True)
class Schedule:
    turns: int
    dropped: int
    """Calls at the start of each turn that are not kept."""
    kept: int
    slice: float | None = None
    """Where a call is long, the seconds after which the other side continues its own."""
    repeats: int = 1
    """Calls that make one sample."""
    seed: int | None = None
    """Gives the same turns to sides that run one after the other."""

    def kept_by_turn(self) -> list[int]:
        """Uneven, or work that is slow on every fifth call could always fall on a dropped one."""
        counts = [self.kept] * self.turns
        rng = random.Random(random.random() if self.seed is None else self.seed)
        for turn in range(1, self.turns if self.dropped else 0, 2):
            moved = rng.randint(1, self.kept // 2)
            counts[turn - 1 : turn + 1] = self.kept - moved, self.kept + moved
        return rng.sample(counts, len(counts))


def plan(call: float, load_time: float, case: Case, seconds: float = PAIRED) -> Schedule:
    """`call` is the slower side's time, and `seconds` how long each side should be timed."""
    is_short = call < LONGEST_COLD_CALL
    kept = min(max(round(TURN / call), 2), MOST_CALLS_A_TURN) if is_short else 1
    dropped = min(math.ceil(COLD / call), kept) if is_short else 0
    if case.callers > 1:  # a turn's edges are not kept, so it must be long
        kept = case.callers * min(max(round(SHARED_TURN / call), 2), MOST_CALLS_A_TURN)
        call, dropped = call / case.callers, 0
    # A process that was dear to start should be used for about as long.
    wanted = min(round(max(seconds, load_time) / (call * kept)), MOST_TURNS)
    if case.part:
        wanted = min(wanted, MOST_CALLS_OF_A_PART // kept)
    fewest = FEWEST_TURNS if is_short else FEWEST_LONG_TURNS
    # Elsewhere the processes may not share a clock.
    is_sliced = call > LONG_CALL and case.callers < 2 and sys.platform == "linux"
    turns = max(wanted, fewest, math.ceil(_needed_calls(case.gate) / kept))
    if case.round:  # any of its calls may be the slow one
        turns, dropped = max(turns, math.ceil(case.round / kept)), 0
    repeats = round(SAMPLE / call) if call < SHORTEST_SINGLE_CALL else 1
    return Schedule(turns, dropped, kept, SLICE if is_sliced else None, repeats)


def alone(call: float) -> float:
    """The seconds for a process with no other side: if they can, enough for every percentile."""
    return min(max(call * METRICS["p99"].min_calls * 1.1, SHORTEST_ALONE), LONGEST_ALONE)


def profiled(call: float) -> Schedule:
    """Never in slices: the profiler's clock would run on while the process is stopped."""
    return Schedule(min(max(round(PROFILED / call), FEWEST_PROFILED), MOST_PROFILED), 0, 1)


def command_runs(seconds: float, gate: Gate) -> int:
    """For each side of a pair. Each is a fresh process, so one is enough where they are long."""
    return max(min(math.ceil(COMMANDS / seconds), MOST_COMMAND_RUNS), _needed_calls(gate))


def warm_up_calls(call: float) -> int:
    """For each side, after its first two. `call` is the slower side's time."""
    return min(int(WARM_UP / call), MOST_CALLS_A_TURN)


def watched_calls(call: float) -> int:
    """Untimed, for the memory of children. There are a few, as a look can miss a brief peak."""
    return min(math.ceil(WATCHED / call), MOST_WATCHED)


def _needed_calls(gate: Gate) -> int:
    return max((METRICS[metric].min_calls for metric in gate.metrics), default=1)
