"""Screens every case, then reruns the suspects in fresh processes. See docs/method.md."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from bot.compare.rounds import OUT_OF_TIME, Rounds, Trial
from bot.compare.soak import Soaker, soak_and_confirm
from bot.errors import BenchmarkError
from bot.results.evidence import Evidence, Pair
from bot.results.findings import Finding, failure
from bot.results.metrics import Gate
from bot.stats.sequential import FEWEST_PAIRS, SCREENING, SequentialTest, rerun_stage
from bot.stats.verdicts import Stage, is_suspect

SCREENING_SHARE = 2 / 3
SOAKS_SHARE = 1 / 3  # of what screening leaves


def screen_and_confirm(
    gates: Mapping[Trial[Pair], Gate],
    rounds: Rounds,
    budget: float,
    share: float = 1.0,
    soakers: Mapping[Trial[Pair], Soaker] | None = None,
) -> list[tuple[Evidence, list[Finding]]]:
    """For each trial, in order. `share` is this job's part of the false-alarm rate.

    `soakers` are for the trials that can hold state. Their reruns get half of that part.
    """
    soakers = soakers or {}
    share /= 2 if soakers else 1
    tests = {t: SequentialTest(Evidence(t.name, t.results), gate) for t, gate in gates.items()}

    def measure(stage: Stage, trials: list[Trial[Pair]], seconds: float) -> float:
        step, usual = "Confirming" if stage.confirms else "Screening", stage.looks.first
        return rounds.run(step, trials, lambda t: tests[t].is_finished(stage), usual, seconds)

    budget -= measure(SCREENING, list(tests), budget * SCREENING_SHARE)
    suspects = [t for t in tests if not t.error and any(map(is_suspect, tests[t].findings))]
    suspects.sort(key=lambda suspect: -max(f.change or 0.0 for f in tests[suspect].findings))
    rerun = rerun_stage([tests[suspect] for suspect in suspects], share)
    # Shared evenly, too little time would confirm none of them.
    round_seconds = sum({t.source: tests[t].pair_seconds for t in suspects}.values())
    is_short, groups = round_seconds * rerun.looks.first > budget, defaultdict(list)
    for suspect in suspects:
        suspect.results = tests[suspect].evidence.rerun
        groups[suspect.source if is_short else ""].append(suspect)
    reserved = budget * SOAKS_SHARE if soakers else 0.0
    for group in groups.values():
        budget -= measure(rerun, group, budget - reserved)
    for trial, test in tests.items():
        if not trial.error and len(test.evidence.screening) < FEWEST_PAIRS:
            trial.error = BenchmarkError(OUT_OF_TIME)
    found = {t: test.conclusion(rerun) for t, test in tests.items() if not t.error}
    # Those that are slower too, or accepting a small slowdown would let a leak through.
    slower = [t for t in found if any(finding.is_alert for finding in found[t])]
    measured = {t: soaker for t, soaker in soakers.items() if t in found}
    for trial, later in soak_and_confirm(tests, measured, rounds, budget, share).items():
        found[trial] = [_overruled(finding, later) for finding in found[trial]]
    for trial in slower:
        trial.error = None  # a soak that was cut off takes nothing from what is confirmed
    return [
        (test.evidence, [failure(t.name, t.error)] if t.error else found[t])
        for t, test in tests.items()
    ]


def _overruled(finding: Finding, later: list[Finding]) -> Finding:
    """A soak does not judge limits, and can only add to a confirmed slowdown."""
    same = next((each for each in later if each.metric == finding.metric), finding)
    if finding.is_alert and not (same.is_alert and (same.change or 0) > (finding.change or 0)):
        return finding
    return replace(same, limit=finding.limit, limit_state=finding.limit_state)
