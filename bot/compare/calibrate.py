"""Measures each benchmark against itself."""

import math
from dataclasses import replace

from bot.compare import skipped_sizes
from bot.compare.caveats import unknown_parts
from bot.compare.entry_points import planner
from bot.compare.measure import Executor
from bot.compare.plan import Paired
from bot.compare.reported_parts import discover
from bot.compare.rounds import Trial
from bot.compare.workspace import Workspace
from bot.results.evidence import Pair
from bot.stats import calibration, verdicts
from bot.stats.calibration import Calibration

PAIRS, PAIRS_PAST_BUDGET = 30, 6


def calibrate(workspace: Workspace) -> Calibration:
    made = planner(workspace, None, workspace.working_tree(), workspace.cases)
    plan, executor = made.plan(workspace.cases), Executor(made.workloads)

    def is_finished(trial: Trial[Pair]) -> bool:
        is_spent = trial.seconds > (cases[trial].gate.budget or math.inf)
        return len(trial.results) >= (PAIRS_PAST_BUDGET if is_spent else PAIRS)

    with made.workloads.context.exclusive():
        plan = discover(plan, made.workloads)
        both = ([replace(a.target, side=side) for side in ("base", "head")] for a in plan.alone)
        cases = {executor.trial(Paired(base, head)): head.case for base, head in both}
        executor.rounds.run("Calibrating", list(cases), is_finished, PAIRS)
    noise, findings = [], [*plan.findings, *unknown_parts(workspace.cases, plan)]
    thresholds: dict[str, dict[str, float]] = {}
    for trial, case in cases.items():
        if trial.error:
            findings.append(skipped_sizes.finding(case.name, trial.error))
            continue
        noise += (assessed := calibration.assess(case.name, trial.results, case.gate))
        # What is switched off stays off, as the table replaces the user's own.
        off = {name: 0.0 for name, value in case.own.thresholds.items() if value is None}
        own = thresholds.setdefault(case.own.name, off)
        for found in assessed:
            own[found.metric] = max(own.get(found.metric, 0.0), found.threshold)
        missing = case.gate.thresholds.keys() - {*case.gate.floors, *(n.metric for n in assessed)}
        findings += [verdicts.unmeasurable(case.name, metric) for metric in missing]
    failures = [finding for finding in findings if finding.gated]
    return Calibration(noise, thresholds, failures, list(dict.fromkeys(executor.notes)))
