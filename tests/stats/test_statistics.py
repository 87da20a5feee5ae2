"""Quick seeded runs of benchmarks/simulation.py, and the rules around the statistics."""

import functools
import math
import random
from dataclasses import replace

import numpy as np
import pytest
import simulation
from simulation import GATE, NOISES

from bot.process.schedule import Schedule
from bot.results.evidence import Pair, Run
from bot.results.findings import LimitState, Verdict
from bot.stats import metric_values
from bot.stats.intervals import Looks

QUIET = NOISES["as measured"]


@pytest.fixture
def rng():
    return np.random.default_rng(2027)


def decide(measure_pair, gate=GATE, budget=3600):
    ((evidence, findings),) = simulation.decide({"m": measure_pair}, gate, budget)
    return evidence, {finding.metric: finding for finding in findings}


def run(samples, waits=(), tokens=0):
    return Run(samples, list(waits), 1.0, 1.0, 1, 1, tokens=tokens)


@pytest.mark.parametrize("noise", NOISES)
def test_unchanged_code_gets_no_comment(rng, noise):
    assert simulation.false_comments(rng, NOISES[noise], 10, 4) == 0


def test_twice_the_threshold_is_confirmed(rng):
    assert simulation.confirmed(rng, QUIET, 40) == 40


def test_one_slow_call_in_five_is_confirmed(rng):
    assert simulation.confirmed(rng, QUIET, 20, change=0.5, share=0.2) == 20


@pytest.mark.parametrize("noise", ["as measured", "heavy tails"])
def test_intervals_cover_what_they_claim(rng, noise):
    assert simulation.coverage(rng, NOISES[noise], 300)[0] >= 0.94


def test_the_looks_never_spend_more_than_the_whole_rate():
    looks = Looks(first=4)
    assert 0.9 < sum(looks.share(pairs) for pairs in range(5000) if looks.includes(pairs)) < 1


def test_only_the_rerun_decides(rng):
    changes = iter([0.5, 0.5])
    evidence, findings = decide(lambda i: simulation.pair(rng, QUIET, next(changes, 0), 1, i))
    assert evidence.rerun
    assert findings["latency"].verdict is Verdict.UNCHANGED
    assert abs(findings["latency"].change) < 0.03


def test_a_spent_budget_says_what_was_ruled_out(rng):
    noisy = functools.partial(simulation.pair, rng, simulation.Noise(process=0.3), 0, 1)
    evidence, findings = decide(noisy, replace(GATE, budget=2.0))
    assert findings["latency"].verdict is Verdict.INCONCLUSIVE
    assert f"above {findings['latency'].interval[1]:.1%} was ruled out" in findings["latency"].note
    assert 3 * 2.0 <= evidence.seconds < 4 * 2.0


def test_a_gross_slowdown_is_confirmed_past_its_budget(rng):
    _, findings = decide(
        functools.partial(simulation.pair, rng, QUIET, 9, 1), replace(GATE, budget=0.1)
    )
    assert findings["latency"].is_alert


def test_a_suspect_that_was_never_rerun_is_inconclusive(rng):
    _, findings = decide(functools.partial(simulation.pair, rng, QUIET, 9, 1), budget=0.25)
    assert findings["latency"].verdict is Verdict.INCONCLUSIVE


def test_equal_models_astride_a_limit_do_not_break_it(rng):
    gate = replace(GATE, limits={"latency": simulation.CALL * 1.0025}, budget=5.0)
    equal = functools.partial(simulation.pair, rng, QUIET, 0, 1)
    states = {decide(equal, gate)[1]["latency"].limit_state for _ in range(30)}
    assert LimitState.BROKEN not in states
    assert {LimitState.MET, LimitState.ALREADY_BROKEN} <= states


def test_more_throughput_is_better():
    pair = Pair(run([2.0], tokens=8), run([1.0], tokens=8), 0)
    assert (
        metric_values.log_change(pair, "tokens_per_second")
        == metric_values.log_change(pair, "mean")
        < 0
    )


def test_percentiles_wait_for_enough_samples():
    reported = [
        {"p95", "p99"} & set(metric_values.summarize([run([1.0] * n)])) for n in (19, 20, 100)
    ]
    assert reported == [set(), {"p95"}, {"p95", "p99"}]


def test_a_wait_is_taken_off_a_call_and_a_slow_call_stays_slow():
    assert metric_values.undisturbed(run([1.0, 1.0, 5.0, 30.0], [0, 0, 4, 10])) == [1, 1, 1, 20]
    assert metric_values.undisturbed(run([1.0, 1.0, 3.0, 2.0], [0, 0, 0, 3])) == [1, 1, 1, 1]


def test_a_crowded_runner_does_not_inflate_a_change():
    base = run([0.001] * 4 + [0.009], [0] * 4 + [0.008])
    head = run([0.011, 0.007, 0.012, 0.011, 0.003], [0.008, 0.004, 0.009, 0.008, 0])
    always = run([0.011, 0.007, 0.012, 0.011, 0.009], [0.008, 0.004, 0.009, 0.008, 0.006])
    for slower in (head, always):
        assert math.exp(
            metric_values.log_change(Pair(base, slower, 1), "latency")
        ) == pytest.approx(3)


def test_one_stall_on_the_base_does_not_excuse_a_limit(rng):
    def stalling(index):
        pair = simulation.pair(rng, QUIET, 1.0, 1, index)
        pair.base.samples[0] *= 3 if index == 0 else 1
        return pair

    gate = replace(GATE, thresholds={}, limits={"max": simulation.CALL * 1.5})
    assert decide(stalling, gate)[1]["max"].is_alert


def test_a_metric_that_cannot_be_measured_hides_no_slowdown(rng):
    gate = replace(GATE, limits={"tokens_per_second": 5.0})
    _, findings = decide(functools.partial(simulation.pair, rng, QUIET, 1.0, 1), gate)
    assert findings["tokens_per_second"].verdict is Verdict.FAILED
    assert findings["latency"].is_alert


def test_a_short_budget_confirms_the_worst_suspects(rng):
    measures = {str(c): functools.partial(simulation.pair, rng, QUIET, c, 1) for c in range(1, 11)}
    decided = simulation.decide(measures, budget=32.5 * simulation.PAIR_SECONDS)
    assert [findings[0].is_alert for _, findings in decided] == [False] * 8 + [True] * 2


@pytest.mark.parametrize(("dropped", "kept"), [(1, 2), (1, 3), (1, 4), (2, 8), (3, 17)])
def test_no_regular_slow_call_is_always_dropped(dropped, kept):
    random.seed(kept)
    plan = Schedule(5, dropped, kept)
    for _ in range(50):
        counts, timed, call = plan.kept_by_turn(), [], 0
        for count in counts:
            timed += range(call + dropped, call := call + dropped + count)
        assert (len(timed), min(counts) > 0) == (5 * kept, True)
        period = min(dropped + kept, 5)
        assert {each % period for each in timed} == set(range(period))
