"""Measure each benchmark against itself."""

import math
import time

from bot.analysis import calibration, verdicts
from bot.errors import BenchmarkError
from bot.flows.run import line_up_alone
from bot.flows.workspace import Workspace
from bot.measure.bench import Bench, Match
from bot.model.calibration import Calibration
from bot.model.evidence import Pair
from bot.model.progress import Progress

PAIRS, PAIRS_PAST_BUDGET = 30, 6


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
            assessed = calibration.assess(case.name, pairs, case.gate)
            noise += assessed
            # What is switched off stays off, as the table replaces the user's own.
            off = {name: 0.0 for name, value in case.own.thresholds.items() if value is None}
            own = thresholds.setdefault(case.own.name, off)
            for found in assessed:
                own[found.metric] = max(own.get(found.metric, 0.0), found.threshold)
            missing = case.gate.thresholds.keys() - {found.metric for found in assessed}
            lineup.findings += [verdicts.unmeasurable(case.name, metric) for metric in missing]
    return Calibration(noise, thresholds, lineup.findings, list(dict.fromkeys(bench.notes)))


def _pairs(match: Match, bench: Bench, progress: Progress) -> list[Pair]:
    until = time.monotonic() + (match.case.gate.budget or math.inf)
    pairs: list[Pair] = []
    while len(pairs) < (PAIRS if time.monotonic() < until else PAIRS_PAST_BUDGET):
        progress(f"Calibrating {match.case.name}", len(pairs) / PAIRS)
        bench.next_round()
        pairs.append(bench.pair(match, len(pairs)))
    return pairs
