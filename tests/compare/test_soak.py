"""What shows only after many calls: on made-up timings, the scripted workload and one real leak."""

import functools
from dataclasses import replace

import numpy as np
import pytest
import simulation
from simulation import GATE, NOISES, STEADY, State
from support import scripted
from support.project import entry

from bot.formats import report_file
from bot.merge.false_alarms import share_false_alarms
from bot.process import soak
from bot.publish import acceptance
from bot.publish.markdown import summary
from bot.results.findings import Verdict
from bot.stats.soak import leaks

LEAK = State(kept=1000)
FAULTS = {
    "mean": (State(stall=300), "later calls are slow"),
    "latency": (State(ageing=0.5), "slows as it runs"),
    "peak_memory": (LEAK, "more with each call"),
}


def report(base, head, **options):
    rng = np.random.default_rng(2027)
    return simulation.stateful(rng, NOISES["as measured"], base, head, **options)


@pytest.mark.parametrize("metric", FAULTS)
def test_each_fault_is_an_ordinary_confirmed_slowdown(metric):
    state, sentence = FAULTS[metric]
    found = report(STEADY, state)
    (alert,) = (finding for finding in found.alerts if finding.metric == metric)
    assert (found.exit_code, found.format) == (1, 1)
    assert sentence in alert.note
    assert sentence in summary.render(found, summary.COMMENT_BYTES, "", "", [])
    assert acceptance.apply(acceptance.sizes(found.alerts), found).exit_code == 0
    assert all(each.exit_code == 1 for each in share_false_alarms([found, found]))
    assert report_file.parse(report_file.dump(found).decode()) == found
    assert not any(pair.head.samples for pair in found.evidence[0].soak_rerun)


@pytest.mark.parametrize("noise", ["as measured", "preemption"])
def test_the_same_state_on_both_sides_fails_no_check(noise):
    assert simulation.failed_checks(np.random.default_rng(1), NOISES[noise], 10).total() == 0


def test_a_cache_that_only_the_head_fills_counts_by_its_size():
    small = report(STEADY, State(kept=1000, limit=5e5))
    assert (small.exit_code, len(small.evidence[0].soaks)) == (0, 1)
    (large,) = report(STEADY, State(kept=50_000, limit=2.5e7)).alerts
    assert large.change == pytest.approx(0.5, abs=0.05)
    assert "takes more memory after its first calls" in large.note


def test_a_cache_that_fills_just_before_the_end_is_no_leak():
    assert leaks([[0] * 25, [min(step, 21) * 10**5 for step in range(25)]], 2400) == (0, 0)


def test_a_buffer_that_fills_and_empties_is_no_leak():
    assert leaks([[0] * 25, [step % 7 * 10**6 for step in range(25)]], 2400) == (0, 0)


def test_a_mended_leak_is_as_much_faster_as_it_was_slower():
    (slower,), (faster,) = (
        report(STEADY, LEAK).alerts,
        report(LEAK, STEADY).with_verdict(Verdict.FASTER),
    )
    assert (1 + slower.change) * (1 + faster.change) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("budget", "alerts"), [(3600, {"peak_memory"}), (3, set())])
def test_a_small_slowdown_neither_hides_a_leak_nor_waits_for_its_soak(budget, alerts):
    rng, noise = np.random.default_rng(0), NOISES["as measured"]
    slower = functools.partial(simulation.pair, rng, noise, 0.1, 1.0)
    soaker = functools.partial(simulation.soak, rng, noise, (STEADY, LEAK))
    found = simulation.report(slower, budget=budget, soaker=soaker)
    assert {each.metric for each in found.alerts} == {"latency", "mean", *alerts}


def test_a_threshold_that_is_off_stays_off():
    assert report(STEADY, LEAK, gate=replace(GATE, thresholds={"mean": 0.03})).exit_code == 0


@pytest.mark.parametrize("budget", [0.5, 12])
def test_a_soak_or_rerun_that_the_runs_budget_cut_is_no_pass(budget):
    (failed,) = report(STEADY, LEAK, budget=budget).with_verdict(Verdict.FAILED)
    assert "time was up" in failed.note


@pytest.mark.parametrize("call", [5e-8, 1e-5, 5e-4, 0.01, 0.15])
def test_a_soak_is_bounded_and_drops_no_call(call):
    length = soak.plan(call, 5.0)
    assert length.calls * call < 3.2
    assert length.calls > min(2100, 2 / call)
    assert length.calls / length.step.repeats < 5000
    assert length.step.dropped == 0


def test_a_pass_says_how_many_calls_it_rests_on(project, no_processes):
    project.commit({"laggard.toml": scripted.STATEFUL, **scripted.slower(0), **scripted.ages()})
    project.write(scripted.slower(0.1))
    result = project.laggard("compare")
    assert result.code == 0
    assert "rests on 240 calls" in result.output
    project.commit({"laggard.toml": scripted.STATEFUL + 'budget = "10 ms"\n'})
    project.write(scripted.slower(0))
    assert "It had no soak" in project.laggard("compare").output


def test_the_commit_that_began_to_leak_is_found_and_its_fix_too(project, no_processes, tmp_path):
    project.commit({"laggard.toml": scripted.STATEFUL, **scripted.slower(0), **scripted.ages()})
    project.add_remote(tmp_path / "remote.git")
    project.laggard("record")
    culprit = project.commit(scripted.ages(leak=1000))
    project.commit({"README.md": "words"})
    (found,) = project.laggard("record").data["culprits"]
    assert found["head"] == culprit
    project.commit({"README.md": "more words"})
    assert project.laggard("record").code == 0
    project.commit(scripted.ages())
    (update,) = project.laggard("record").data["updates"]
    assert (update["state"], update["metric"]) == ("fixed", "peak_memory")


def test_a_real_leak_is_confirmed(project):
    code = "kept = []\ndef prepare():\n    return lambda: kept.append(sum(range(5000)) and {})"
    off = '[benchmark.thresholds]\nlatency = "off"\nmean = "off"\npeak_memory = "200%"\n'
    config = entry("f", function="f.py:prepare", budget="2.5 s") + off
    project.commit({"laggard.toml": config, "f.py": code.format("None").replace("kept.append", "")})
    project.write({"f.py": code.format("bytes([1]) * 500")})
    result = project.laggard("compare")
    assert result.code == 1
    assert "more with each call" in result.finding("f", "peak_memory")["note"]
