"""The default gate on loading, and how much doubt may pass."""

import functools
from dataclasses import replace

import numpy as np
import pytest
import simulation
from support.publishing import clean, push, report, slower
from support.served import M, model

from bot import config
from bot.publish import wording
from bot.results.findings import Finding, LimitState, Verdict
from bot.stats import sequential, verdicts

QUIET = simulation.Noise(0.002, 0.0, 0.002)


def gate(more=""):
    return config.expand(config.parse(M + more, "laggard.toml"))[0].gate


def decide(base, head, noise=0.0, cold=1.0, seed=0, more=""):
    """Of load times in seconds. The head's first is `cold` times as long."""
    rng = np.random.default_rng(seed)

    def pair(index):
        made = simulation.pair(rng, QUIET, 0, 1, index)
        times = np.exp(rng.normal(0, noise, 2)) * (base, head * (1 if index else cold))
        sides = zip((made.base, made.head), times.tolist(), strict=True)
        return type(made)(*(replace(run, load_time=time) for run, time in sides), made.seconds)

    ((evidence, findings),) = simulation.decide({"m": pair}, gate(more))
    found = next((f for f in findings if f.metric == "load_time"), None)
    return len(evidence.screening + evidence.rerun), found


@pytest.mark.parametrize(
    ("base", "head", "more", "alerts"),
    [
        (0.009, 2, "", True),
        (1, 1.4, "", True),
        (0.001, 0.05, "", False),
        (2, 2.3, "", False),
        (0.001, 0.002, 'thresholds.load_time = "25%"', True),
        (0.009, 2, 'thresholds.load_time = "off"', False),
        (0, 0, "", False),
    ],
)
def test_loading_must_grow_by_a_quarter_and_by_100_ms(base, head, more, alerts):
    _, found = decide(base, head, 0.02, more=more)
    assert bool(found and found.is_alert) == alerts


@pytest.mark.parametrize(("seconds", "noise", "most"), [(0.003, 1.0, 1.0), (2, 0.1, 1.1)])
def test_noisy_loads_and_a_cold_cache_cost_next_to_nothing(seconds, noise, most):
    gated, off = (
        [decide(seconds, seconds, noise, 5, seed, more) for seed in range(40)]
        for more in ("", 'thresholds.load_time = "off"')
    )
    assert {found.verdict for _, found in gated} == {Verdict.UNCHANGED}
    assert sum(pairs for pairs, _ in gated) <= most * sum(pairs for pairs, _ in off)


def test_history_and_calibrate_keep_the_floor(project, served):
    project.commit({"laggard.toml": M, **model(load=0.001)})
    first = project.laggard("record").data["head"]
    for load in 0.002, 0.0005, 0.004:
        project.commit(model(load=load))
        record = project.laggard("record").data["record"]
        assert (record["alerts"], record["cases"]["m"]["control"]) == ([], first)
    culprit = project.commit(model(load=2))
    assert project.laggard("record").code == 1
    assert [a["first_slow"] for a in project.laggard("replay").data["alerts"]] == [culprit]
    project.commit(model(load=0.01))
    assert [a["state"] for a in project.laggard("record").data["updates"]] == ["fixed"]
    calibrated = project.laggard("calibrate")
    assert (calibrated.code, "load_time" in calibrated.output) == (0, False)


def test_measuring_goes_past_the_budget_rather_than_fail_unchanged_code():
    rng, noise = np.random.default_rng(0), simulation.Noise(process=0.02)
    pair = functools.partial(simulation.pair, rng, noise, 0, 1)
    for _ in range(30):
        ((_, findings),) = simulation.decide({"m": pair}, gate('budget = "0.2 s"'))
        assert report(*findings).exit_code == 0


def doubt(high, name="m", metric="latency", **more):
    return Finding(name, metric, Verdict.INCONCLUSIVE, 0.0, (-high, high), threshold=0.03, **more)


SKIPPED = Finding("big", "latency", Verdict.INCONCLUSIVE, gated=False)


@pytest.mark.parametrize(
    ("findings", "code"),
    [
        ([doubt(0.08)], 0),
        ([doubt(0.1)], 3),
        ([doubt(0.04, limit_state=LimitState.UNDECIDED)], 0),
        ([doubt(0.04, limit_state=LimitState.BROKEN)], 3),
        ([slower(), doubt(0.5, metric="mean")], 1),
        ([slower(accepted=True), doubt(0.5, metric="mean")], 0),
        ([slower(accepted=True), doubt(0.5, "other")], 3),
        ([clean(), SKIPPED], 0),
        ([clean(), Finding("new", "latency", Verdict.ADDED)], 0),
    ],
)
def test_doubt_passes_only_under_three_thresholds_and_claims_nothing(findings, code):
    result = report(*findings)
    assert (result.exit_code, "No slowdown" in wording.headline(result)) == (code, False)


@pytest.mark.parametrize(("fails", "state"), [(True, "error"), (False, "success")])
def test_the_status_of_doubt_follows_fail_on_slowdown(github, fails, state):
    review = push(github, report(doubt(0.5)))
    review.set_status(fails)
    assert github.statuses[-1]["state"] == state


def large(seed, memory=1.0):
    """The pairs and findings of a model whose order of loading and whose peak both vary widely."""
    rng = np.random.default_rng(seed)

    def pair(index):
        made = simulation.pair(rng, simulation.NOISES["large model"], 0, 1, index)
        return replace(made, head=replace(made.head, peak_memory=made.head.peak_memory * memory))

    ((evidence, findings),) = simulation.decide({"m": pair})
    return len(evidence.screening + evidence.rerun), {f.metric: f.verdict for f in findings}


def test_a_large_model_is_cleared_despite_its_order_of_loading_and_its_peaks():
    counts, found = zip(*map(large, range(40)), strict=True)
    assert np.median(counts) <= 10
    assert all(v["latency"] is v["peak_memory"] is Verdict.UNCHANGED for v in found)


def test_more_memory_does_not_hide_among_a_large_model_s_peaks():
    found = [large(seed, memory=1.06)[1]["peak_memory"] for seed in range(40)]
    assert found.count(Verdict.SLOWER) >= 37


def test_peaks_that_follow_the_order_by_chance_are_no_slowdown():
    rng, pairs = np.random.default_rng(0), []
    for index in range(6):
        made = simulation.pair(rng, replace(QUIET, size=300_000_000), 0, 1, index)
        peaks = zip((made.base, made.head), (1000, 1000 + 120 * (index % 2)), strict=True)
        pairs.append(type(made)(*(replace(run, peak_memory=peak) for run, peak in peaks), 1.0))
    finding = verdicts.judge("m", pairs, "peak_memory", gate(), sequential.rerun_stage([], 1.0))
    assert finding.verdict is Verdict.INCONCLUSIVE
