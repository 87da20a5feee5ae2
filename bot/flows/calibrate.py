"""Measure each benchmark against itself."""

import time

from bot.analysis import calibration, sequential
from bot.errors import BenchmarkError
from bot.flows.run import line_up_alone
from bot.flows.workspace import Workspace
from bot.measure.bench import Bench, Match
from bot.model import Calibration, Pair, Progress

MOST_PAIRS, FEWEST_PAIRS = 30, 6


def calibrate(workspace: Workspace) -> Calibration:
    workshop = workspace.workshop
    bench = Bench(workshop.launchers, workshop.scratch)
    lineup = line_up_alone(workspace, workspace.working_tree())
    noise = []
    thresholds: dict[str, dict[str, float]] = {}
    with bench.exclusive(workshop.progress):
        for case, subject in lineup.alone:
            try:
                pairs = _pairs(Match(case, subject, subject), bench, workshop.progress)
            except BenchmarkError as error:
                lineup.add_failure(case, error)
                continue
            for found in calibration.assess(case.name, pairs, case.gate):
                noise.append(found)
                own = thresholds.setdefault(case.own.name, {})
                own[found.metric] = max(own.get(found.metric, 0.0), found.threshold)
    return Calibration(noise, thresholds, lineup.findings, list(dict.fromkeys(bench.notes)))


def _pairs(match: Match, bench: Bench, progress: Progress) -> list[Pair]:
    until = time.monotonic() + (match.case.gate.budget or sequential.DEFAULT_BUDGET)
    pairs: list[Pair] = []
    while len(pairs) < FEWEST_PAIRS or (len(pairs) < MOST_PAIRS and time.monotonic() < until):
        progress(f"Calibrating {match.case.name}", len(pairs) / MOST_PAIRS)
        bench.next_round()
        pairs.append(bench.pair(match, len(pairs)))
    return pairs
