"""Measure each benchmark against itself."""

import math

from bot.compare.caveats import caveats
from bot.compare.discovery import discover
from bot.compare.plan import Lineup
from bot.compare.replicates import Replicates
from bot.compare.run import line_up_alone
from bot.compare.workspace import Workspace
from bot.errors import BenchmarkError
from bot.progress import Progress
from bot.results.calibration import Calibration
from bot.results.evidence import Pair
from bot.stats import calibration, verdicts
from bot.workloads.testbed import Bench, Match

PAIRS, PAIRS_PAST_BUDGET = 30, 6


def calibrate(workspace: Workspace) -> Calibration:
    resources = workspace.resources
    bench = Bench(resources.launchers, resources.scratch)
    lineup = line_up_alone(workspace, workspace.working_tree(), workspace.cases)
    noise = []
    thresholds: dict[str, dict[str, float]] = {}
    with bench.exclusive(resources.progress):
        replicates = Replicates(bench, lineup)
        discover(lineup, replicates.harnesses, resources.progress)
        measured = _pairs(lineup, replicates, resources.progress)
    for case, _ in lineup.alone:
        if not (pairs := measured.get(case.name)):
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
    lineup.require_picked()
    failures = [finding for finding in lineup.findings if finding.gated]
    notes = list(dict.fromkeys(bench.notes + caveats(lineup, [])))
    return Calibration(noise, thresholds, failures, notes)


def _pairs(lineup: Lineup, replicates: Replicates, progress: Progress) -> dict[str, list[Pair]]:
    matches = [Match(case, subject, subject) for case, subject in lineup.alone]
    measured: dict[str, list[Pair]] = {match.case.name: [] for match in matches}
    for index in range(PAIRS):
        replicates.next_round()
        for match in [match for match in matches if match.case.name in measured]:
            case, pairs = match.case, measured[match.case.name]
            is_over = sum(pair.seconds for pair in pairs) > (case.gate.budget or math.inf)
            if index >= PAIRS_PAST_BUDGET and is_over:
                continue
            progress(f"Calibrating {case.name}", index / PAIRS)
            try:
                pairs.append(replicates.pair(match, index))
            except BenchmarkError as error:
                del measured[case.name]
                if case.name not in replicates.excused:
                    lineup.add_failure(case, error)
    return measured
