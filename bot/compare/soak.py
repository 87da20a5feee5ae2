"""Screens and confirms what only shows after many calls. See docs/method.md."""

import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bot import units
from bot.compare.rounds import OUT_OF_TIME, Rounds, Trial
from bot.errors import BenchmarkError
from bot.results.evidence import Evidence, Pair
from bot.results.findings import Finding, Verdict
from bot.results.metrics import DEFAULT_BUDGET
from bot.stats import metric_values, soak
from bot.stats.sequential import SequentialTest, case_budget, rerun_stage

Soaker = Callable[[int, float], Pair]
"""Takes the number of soaks that there are, and the seconds that one may last."""
BUDGET_SHARE = 1 / 6
SUSPECT_SOAKS = 2
"""So many in a row must agree. One noisy pair would cost six more."""
LEAST_GAIN = 2
"""A soak is of use if it makes so many times the calls of a short pair."""


@dataclass(eq=False)
class _Case:
    trial: Trial[Pair]
    """That of its short pairs, which takes any error."""
    short: SequentialTest
    soaks: Trial[Pair]

    def suspects(self) -> dict[str, int]:
        """The metrics on which all its soaks so far agree, with 1 for worse and -1 for better."""
        evidence, found = self.short.evidence, {}
        pairs = evidence.screening + evidence.rerun
        for metric in soak.METRICS:
            if bar := self.short.gate.thresholds.get(metric):
                signs = {soak.suspicion(each, pairs, metric, bar) for each in evidence.soaks}
                found[metric] = signs.pop() if len(signs) == 1 else 0
        return {metric: sign for metric, sign in found.items() if sign}

    def rerun(self) -> SequentialTest:
        """With what is left of its budget."""
        gate, evidence = self.short.gate, self.short.evidence
        spent = evidence.seconds + self.soaks.seconds
        left = max(case_budget(gate, self.short.pair_seconds) - spent, 1e-9)
        thresholds = {metric: gate.thresholds[metric] for metric in self.suspects()}
        self.soaks.results = evidence.soak_rerun
        own = Evidence(evidence.benchmark, evidence.soaks, evidence.soak_rerun)
        budget = left + self.soaks.seconds
        return SequentialTest(own, replace(gate, thresholds=thresholds, limits={}, budget=budget))


def soak_and_confirm(
    tests: Mapping[Trial[Pair], SequentialTest],
    soakers: Mapping[Trial[Pair], Soaker],
    rounds: Rounds,
    budget: float,
    share: float,
) -> dict[Trial[Pair], list[Finding]]:
    """The findings that take the place of those from short pairs."""
    made = (_case(trial, tests[trial], soaker) for trial, soaker in soakers.items())
    cases = {case.soaks: case for case in made if case}

    def is_screened(trial: Trial[Pair]) -> bool:
        return len(trial.results) >= SUSPECT_SOAKS or not cases[trial].suspects()

    budget -= rounds.run("Soaking", list(cases), is_screened, 1, budget)
    signs = {trial: case.suspects() for trial, case in cases.items() if not trial.error}
    reruns = {trial: cases[trial].rerun() for trial, own in signs.items() if own}
    stage = rerun_stage(list(reruns.values()), share)

    def is_settled(trial: Trial[Pair]) -> bool:
        test = reruns[trial]
        # A soak is too dear to spend on a second metric.
        return test.is_finished(stage) or any(finding.is_alert for finding in test.findings)

    rounds.run("Confirming", list(reruns), is_settled, stage.looks.first, budget)
    found = {}
    for trial, case in cases.items():
        is_worse = 1 in signs.get(trial, {}).values()
        is_cut_short = is_worse and len(trial.results) < stage.looks.first
        if trial.error or is_cut_short or not case.short.evidence.soaks:
            case.trial.error = trial.error or BenchmarkError(OUT_OF_TIME)
        elif trial in reruns and len(trial.results) >= stage.looks.first:
            findings = reruns[trial].conclusion(stage)
            telling = (f for f in findings if _tells(f, signs[trial].get(f.metric, 0)))
            found[case.trial] = [_worded(finding, trial.results) for finding in telling]
    return found


def _case(trial: Trial[Pair], short: SequentialTest, soaker: Soaker) -> _Case | None:
    """None where a soak could show nothing new."""
    gate, pairs = short.gate, short.evidence.screening
    if not gate.thresholds.keys() & soak.METRICS:
        return None
    seconds = (gate.budget or DEFAULT_BUDGET) * BUDGET_SHARE
    timed = statistics.median(
        len(run.samples) * (metric_values.value([run], "latency") or 0.0)
        for pair in pairs
        for run in (pair.base, pair.head)
    )
    if 2 * timed * LEAST_GAIN > seconds / 2:
        return None
    own = Trial(trial.name, trial.name, lambda index: soaker(index, seconds), short.evidence.soaks)
    return _Case(trial, short, own)


def _tells(finding: Finding, suspected: int) -> bool:
    """Doubt about a gain does not unsettle what the short pairs showed."""
    is_open = suspected > 0 and finding.verdict is Verdict.INCONCLUSIVE
    return bool(suspected) and (finding.confirmed or is_open)


def _worded(finding: Finding, pairs: list[Pair]) -> Finding:
    soaks = [pair.soak for pair in pairs if pair.soak]
    calls, is_worse = f"{soaks[0].calls:,} calls", (finding.change or 0.0) > 0
    side = "head" if is_worse else "base"
    rate = abs(statistics.median(each.leak for each in soaks))
    if not finding.confirmed:
        note = f"It may get worse over {calls} in one process. {finding.note}"
    elif finding.metric == "peak_memory" and not rate:
        note = (
            f"The {side} takes more memory after its first calls. These are the peaks of {calls}."
        )
    elif finding.metric == "peak_memory":
        leak = units.show(rate, units.BYTES)
        note = (
            f"The {side} keeps {leak} more with each call, and was still growing after {calls}. "
            f"The sizes are projected to {soak.HORIZON:,} calls."
        )
        note += " If this is a cache with a limit, fill it first or raise `budget`." * is_worse
    elif finding.metric == "latency":
        note = f"The {side} slows as it runs. These are the times at the end of {calls}."
    else:
        note = f"Some of the {side}'s later calls are slow. These are the means of {calls}."
    return replace(finding, note=note)
