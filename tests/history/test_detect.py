import csv
import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.history.detect.detector import Detector
from bot.results.records import Shape, State
from bot.stats.series import Point
from bot.stats.steps import Rules

RULES = {"latency": Rules(math.log(1.03), 50, 8, 4)}


def events(values, margin=None):
    points = ({"latency": Point(str(i), value, margin)} for i, value in enumerate(values))
    return list(Detector("m", "", RULES).replay(points))


def final(values, margin=None):
    return list({alert.key: alert for alert, _ in events(values, margin)}.values())


def noisy(levels, sigma, seed=0):
    rng = random.Random(seed)
    return [level + rng.gauss(0, sigma) for level in levels]


def write(project, series, unit="ms"):
    with open(project.path / "history.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["commit", "benchmark", "value", "unit"])
        rows.writerows([commit, "m", value, unit] for commit, value in series)
    return "history.csv"


def numbered(values):
    return [(f"c{index}", value) for index, value in enumerate(values)]


def blamed(result):
    return [(alert["first_slow"], alert["raised_at"]) for alert in result.data["alerts"]]


NOISES = {
    "normal": lambda rng: rng.gauss(0, 0.02),
    "spikes": lambda rng: rng.gauss(0, 0.005) + 0.1 * (rng.random() < 0.05),
    "two speeds": lambda rng: rng.gauss(0, 0.005) + 0.2 * (rng.random() < 0.4),
    "ties": lambda rng: math.log(rng.choice([10, 10, 11])),
}


@pytest.mark.parametrize("kind", NOISES)
def test_noise_is_quiet_and_a_step_above_it_is_found(kind):
    rng, false, found = random.Random(kind), 0, 0
    for _ in range(40):
        values = [NOISES[kind](rng) + 0.5 * (index >= 50) for index in range(60)]
        alerts = final(values)
        false += any(20 < int(alert.raised_at) < 50 for alert in alerts)
        found += any(alert.first_slow == "50" for alert in alerts)
    assert false <= 3
    assert found >= 38


def test_a_large_clear_step_is_raised_at_once_and_only_once():
    (alert,) = final(noisy([0] * 20 + [0.4] * 100, 0.01))
    assert (alert.first_slow, alert.raised_at, alert.shape) == ("20", "20", Shape.STEP)


@pytest.mark.parametrize(("sigma", "margin"), [(0, None), (0.005, None), (0.001, 0.005)])
@pytest.mark.parametrize("seed", range(5))
def test_ten_commits_of_one_percent_are_one_gradual_alert(sigma, margin, seed):
    (alert,) = final(
        noisy([0.01 * min(max(i - 29, 0), 10) for i in range(70)], sigma, seed), margin
    )
    assert alert.shape is Shape.GRADUAL
    assert 27 <= int(alert.first_slow) <= 33 <= int(alert.last_slow) <= 45


def test_a_drift_slower_than_the_window_is_found():
    (alert,) = final(noisy([0.0004 * i for i in range(200)], 0.002))
    assert alert.shape is Shape.GRADUAL


def test_two_steps_are_two_alerts_and_a_fix_closes_them():
    alerts = final(noisy([0] * 30 + [0.06] * 6 + [0.12] * 20 + [0] * 10, 0.003))
    assert [(a.first_slow, a.state) for a in alerts] == [("30", State.FIXED), ("36", State.FIXED)]


def test_the_revert_of_a_large_slowdown_is_its_fix_despite_a_wide_interval():
    (alert,) = final([0] * 5 + [0.9] * 3 + [0.04] * 3, margin=0.03)
    assert (alert.state, alert.updated_at) == (State.FIXED, "8")
    assert final([0] * 5 + [0.9] * 3 + [0.2] * 3, margin=0.03)[0].state is State.OPEN


def test_losing_an_improvement_is_a_slowdown():
    assert [a.first_slow for a in final(noisy([0] * 30 + [-0.2] * 10 + [0] * 9, 0.005))] == ["40"]


def test_short_history_is_judged_only_in_pairs():
    assert final([0, 0, 0, 0.5]) == []
    assert [alert.first_slow for alert in final([0, 0.05], margin=0.01)] == ["1"]


def test_a_cleared_suspect_is_rerun_only_if_it_grows():
    detector = Detector("m", "", RULES)

    def suspects(commit, value):
        detector.add({"latency": Point(str(commit), value, 0.005)})
        return detector.suspects()

    assert [suspects(commit, 0) for commit in range(20)] == [[]] * 20
    (suspect,) = suspects(20, 0.04)
    detector.remember([type(suspect)(**vars(suspect) | {"state": State.CLEARED})])
    assert [suspects(commit, 0.04) for commit in range(21, 30)] == [[]] * 9
    assert suspects(30, 0.1)


@given(
    st.lists(st.sampled_from([0, 0, 0.001, 0.04, 0.3, -0.3, 600]), max_size=60),
    st.sampled_from([None, 0.0, 0.02]),
    st.integers(0, 60),
)
def test_an_alert_depends_only_on_what_came_before_it(values, margin, cut):
    whole = events(values, margin)
    assert events(values[:cut], margin) == [e for e in whole if int(e[0].updated_at) < cut]
    assert all(int(a.last_good) < int(a.first_slow) <= int(a.updated_at) for a, _ in whole)


def test_a_file_is_replayed_with_gaps_reruns_and_directions(project):
    rows = numbered([100] * 10 + [0, ""] + [104] * 5)
    result = project.laggard("replay", write(project, rows[:3] + rows[2:], "MB"))
    assert (result.code, blamed(result)) == (0, [("c12", "c12")])
    assert "Left out" in result.output
    rising = numbered([100] * 10 + [150] * 10 + [100] * 3)
    assert blamed(project.laggard("replay", write(project, rising, "ops/s"))) == [("c20", "c20")]


@pytest.mark.parametrize(
    "config", ['[defaults]\nthreshold = "30%"', "[history]\nleast_history = 20"]
)
def test_the_config_decides_what_is_raised(project, config):
    file = write(project, numbered([10] * 10 + [12] * 5))
    assert len(blamed(project.laggard("replay", file))) == 1
    project.write({"laggard.toml": config})
    assert blamed(project.laggard("replay", file)) == []


def test_an_imported_history_is_replayed_in_the_order_of_its_commits(project):
    commits = [project.commit() for _ in range(14)]
    rows = list(zip(commits, [10] * 10 + [15] * 4, strict=True))
    random.Random(0).shuffle(rows)
    file = write(project, [(commit[:10], value) for commit, value in rows])
    assert [project.laggard("import", file).code for _ in range(2)] == [0, 0]
    assert len(project.records()) == 14
    assert blamed(project.laggard("replay")) == [(commits[10], commits[10])]
    project.write({"trial.toml": '[defaults]\nthreshold = "60%"'})
    assert blamed(project.laggard("replay", "--config", "trial.toml")) == []


def test_a_data_js_is_imported(project):
    commit = project.commit()
    bench = {"name": "m", "value": 2, "unit": "ms"}
    entry = {
        "commit": {"id": commit},
        "date": 1,
        "tool": "customSmallerIsBetter",
        "benches": [bench],
    }
    project.write({"data.js": "window.BENCHMARK_DATA = " + json.dumps({"entries": {"B": [entry]}})})
    assert project.laggard("import", "data.js").code == 0
    assert project.records()[0]["values"] == {"latency": [0.002]}


def test_an_unknown_commit_stores_nothing(project):
    project.commit()
    result = project.laggard("import", write(project, [("abc1234", 1)]))
    assert result.code == 2
    assert "no commit 'abc1234'" in result.output
    assert project.git("branch", "--list", "laggard-data") == ""


@pytest.mark.parametrize(
    ("values", "raised"), [([5] * 5 + [10] * 5, ("c5", "c8")), ([0] * 9 + [500], ("c9", "c9"))]
)
def test_an_exact_step_is_found_early_and_from_zero(project, values, raised):
    assert blamed(project.laggard("replay", write(project, numbered(values), "B"))) == [raised]


def test_rows_may_be_sorted_by_anything_if_they_have_dates(project):
    rows = [
        f"c{day},m,{value * (2 if day > 12 else 1)},{unit},{metric},2026-01-{day:02}"
        for metric, value, unit in (("latency", 5, "ms"), ("peak_memory", 7, "MB"))
        for day in sorted(range(1, 20), key=lambda day: day * 7 % 19)
    ]
    project.write({"h.csv": "\n".join(["commit,benchmark,value,unit,metric,date", *rows])})
    assert blamed(project.laggard("replay", "h.csv")) == [("c13", "c13")] * 2
