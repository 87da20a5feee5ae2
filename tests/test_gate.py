"""What a pull request may do to its own config."""

import pytest

from bot.flows import gate
from bot.flows.workshop import Workshop
from bot.flows.workspace import Workspace

M = '[[benchmark]]\nname = "m"\nmodel = "m.onnx"\n'
BASE = f"""{M}thresholds = {{ p99 = "10%" }}
limits = {{ p99 = "20 ms", samples_per_second = "100/s" }}
"""


@pytest.fixture
def hold(project, tmp_path):
    def hold(before, after):
        commits = [project.commit({"laggard.toml": text}) for text in (before, after)]
        workspace = Workspace(Workshop(tmp_path / "scratch", None, None), project.path)
        return gate.hold(workspace, *map(workspace.commit, commits)), workspace.cases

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
        }
        assert (case.gate.limits, case.gate.budget) == (
            {"p99": 0.02, "samples_per_second": 100},
            None,
        )


def test_deleting_a_benchmark_is_told(hold):
    assert hold(BASE + M.replace('"m"', '"n"'), BASE)[0] == ["It removes `n`."]


def test_a_stricter_gate_and_a_new_benchmark_apply_in_silence(hold):
    new = M.replace('"m"', '"n"') + 'threshold = "50%"'
    changes, (m, n) = hold(BASE, BASE.replace("20 ms", "10 ms") + 'threshold = "1%"\n' + new)
    assert (changes, m.gate.threshold, m.gate.limits["p99"], n.gate.threshold) == (
        [],
        0.01,
        0.01,
        0.5,
    )
