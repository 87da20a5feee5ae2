"""What a pull request may do to its own config."""

import pytest

from bot.compare import gate
from bot.compare.workspace import Workspace
from bot.process.scratch_and_launchers import Resources

M = '[[benchmark]]\nname = "m"\nmodel = "m.onnx"\n'
HARNESS = '[[benchmark]]\nname = "h"\ncommand = "run"\nformat = "csv"\n'
BASE = f"""{M}thresholds = {{ p99 = "10%" }}
limits = {{ p99 = "20 ms", samples_per_second = "100/s" }}
"""


def held(project, tmp_path, commits):
    workspace = Workspace(Resources(tmp_path / "scratch", None, None), project.path)
    return gate.hold(workspace, *map(workspace.commit, commits)), workspace.cases


@pytest.fixture
def hold(project, tmp_path):
    def hold(before, after):
        commits = [project.commit({"laggard.toml": text}) for text in (before, after)]
        return held(project, tmp_path, commits)

    return hold


@pytest.mark.parametrize(
    ("head", "told"),
    [
        (BASE + 'threshold = "50%"', "`threshold` of `m` from 3% to 50%"),
        ('[defaults]\nthreshold = "50%"\n' + BASE, "`threshold` of `m` from 3% to 50%"),
        (BASE.replace('p99 = "10%"', 'p99 = "10%", latency = "off"'), "from 3% to none"),
        (BASE.replace('p99 = "10%"', ""), "`thresholds.p99` of `m` from 10% to none"),
        (BASE.replace("20 ms", "2 s"), "`limits.p99` of `m` from 20.0 ms to 2.00 s"),
        (BASE.replace("100/s", "1/s"), "`limits.samples_per_second`"),
        (M, "`limits.p99` of `m` from 20.0 ms to none"),
        (BASE + 'timeout = "1 s"', "`timeout` of `m` from 120 s to 1 s"),
        (BASE + 'budget = "1 ms"', "`budget` of `m` from the default to 0.001 s"),
        (BASE.replace('"m"', '"n"\nformer_names = "m"') + 'threshold = "9%"', "of `n` from 3%"),
        (BASE + 'threshold = "9%"\ndims = { batch = [1, 2] }', "It removes `m`."),
        (BASE.replace("m.onnx", "old.onnx"), "It changes what `m` measures: `model`."),
        (BASE + 'setup = "cp old.onnx m.onnx"', "It changes what `m` measures: `setup`."),
        (BASE + 'python = "old/python"', "It changes what `m` measures: `python`."),
        (BASE + "provider_options.cpu.a = 1", "measures: `provider_options`."),
        (BASE + "dims = { batch = 1 }", "It changes what `m` measures: `dims`."),
        ('[run]\nbudget = "1 s"\n' + BASE, "It lowers `budget` under `[run]`."),
    ],
)
def test_the_base_gate_holds_and_the_attempt_is_told(hold, head, told):
    changes, cases = hold(BASE, head)
    assert told in " ".join(changes)
    for case in cases:
        assert case.gate.thresholds == {
            "latency": 0.03,
            "mean": 0.03,
            "peak_memory": 0.03,
            "p99": 0.1,
            "load_time": 0.25,
            "first_run": 0.25,
        }
        assert (case.gate.limits, case.gate.budget) == (
            {"p99": 0.02, "samples_per_second": 100},
            None,
        )


@pytest.mark.parametrize(
    ("base", "head", "threshold", "has_floor", "told"),
    [
        ("", 'load_time = "off"', 0.25, True, "from 25% to none"),
        ("", 'load_time = "50%"', 0.25, True, "from 25% to 50%"),
        ("", 'load_time = "10%"', 0.1, False, ""),
        ('load_time = "25%"', "", 0.25, False, "from 25% to 25% and at least 100 ms"),
        ('load_time = "off"', "", 0.25, True, ""),
    ],
)
def test_the_gate_on_loading_is_held_with_its_floor(hold, base, head, threshold, has_floor, told):
    changes, (m,) = hold(*(f"{M}thresholds = {{ {each} }}" for each in (base, head)))
    assert (m.gate.thresholds["load_time"], "load_time" in m.gate.floors) == (threshold, has_floor)
    assert [told in change for change in changes] == [True] * bool(told)


def test_deleting_a_benchmark_is_told_even_if_another_claims_its_name(hold):
    for claim in "", 'former_names = "n"':
        assert hold(BASE + M.replace('"m"', '"n"'), BASE + claim)[0] == ["It removes `n`."]


def test_a_stricter_gate_and_a_new_benchmark_apply_in_silence(hold):
    new = M.replace('"m"', '"n"') + 'threshold = "50%"'
    changes, (m, n) = hold(BASE, BASE + 'threshold = "1%"\n' + new)
    assert (changes, m.gate.threshold, n.gate.threshold) == ([], 0.01, 0.5)


def test_a_limit_cannot_be_dodged_by_one_that_the_base_breaks_too(hold):
    changes, (m,) = hold(BASE, BASE.replace("20 ms", "1 ns"))
    assert (changes, m.gate.limits["p99"]) == ([], 0.02)


def test_a_harness_keeps_a_threshold_that_is_dropped_and_gets_one_that_is_added(hold):
    gated = HARNESS + 'thresholds = { p99 = "10%" }'
    for before, after, told in (gated, HARNESS, 1), (HARNESS, gated, 0):
        changes, (h,) = hold(before, after)
        gate = h.with_part("a", reported=("latency", "p99")).gate
        assert (len(changes), gate.thresholds["p99"]) == (told, 0.1)


@pytest.mark.parametrize(
    ("base", "head", "key", "value"),
    [
        (HARNESS + 'better = "lower"', HARNESS + 'better = "higher"', "better", "lower"),
        (M + 'inputs = "x"', M + 'inputs = "x"\ntolerance = 1e9', "tolerance", None),
        (M + "tolerance = 0.1", M, "tolerance", 0.1),
        (M + 'budget = "10 min"', M, "budget", 600),
        (M, M + 'budget = "10 min"', "budget", 600),
    ],
    ids=["direction", "stored outputs", "no tolerance", "default budget", "larger budget"],
)
def test_other_settings_that_decide_a_verdict_are_told(hold, base, head, key, value):
    (change,), (case,) = hold(base, head)
    assert (key in change, getattr(case.benchmark, key)) == (True, value)


@pytest.mark.parametrize("target", ["loose.toml", "../outside.toml"])
def test_a_link_to_another_config_does_not_escape_the_base(project, tmp_path, target):
    base = project.commit({"laggard.toml": M})
    (project.path / target).write_text(M + 'threshold = "50%"')
    (project.path / "laggard.toml").unlink()
    (project.path / "laggard.toml").symlink_to(target)
    changes, (m,) = held(project, tmp_path, [base, project.commit({})])
    assert (len(changes), m.gate.threshold) == (1, 0.03)


def test_a_base_config_that_holds_no_gate_is_told(hold):
    changes, _ = hold("not toml", BASE)
    assert "not valid" in changes[0]
