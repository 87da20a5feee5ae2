"""Scores of real models: by the user's function, and by cosine."""

import contextlib

import numpy as np
import pytest
from onnx import helper
from support import models
from support.project import entry, npz

from bot.compare import gate
from bot.compare.entry_points import planner
from bot.compare.workspace import Workspace
from bot.config.quality import Cosine
from bot.errors import BenchmarkError
from bot.explain.quality import QualityCheck
from bot.process.launchers import Launchers
from bot.process.scratch_and_launchers import Resources
from bot.workloads.onnx import cosine

X = np.ones((1, 2), "f")
EVALUATE = """import numpy as np
from helper import SCALE
def score(run):
    return SCALE * run({"x": np.ones((1, 2), "f")})[0][0, 1]
"""


def scaling(by):
    nodes = [helper.make_node("Mul", ["x", "w"], ["y"])]
    ends = ([models.tensor(name, [1, 2])] for name in "xy")
    return models.build(nodes, *ends, [models.constant("w", np.float32([1, by]))])


@pytest.fixture
def check(project, tmp_path):
    def check(settings, before, after, is_held=False):
        files = {"laggard.toml": entry("m", model="m.onnx", **settings), "m.onnx": scaling(1)}
        commits = project.commit(files | before), project.commit(after)
        with contextlib.closing(Launchers()) as launchers:
            workspace = Workspace(Resources(tmp_path, launchers, lambda *_: None), project.path)
            if is_held:
                gate.hold(workspace, *map(workspace.commit, commits))
            made = planner(workspace, *map(workspace.commit, commits), workspace.cases)
            (sides,) = made.plan(workspace.cases).paired
            workload = made.workloads.of(sides.head.case)
            if sides.head.case.stored:  # its usual check is made on the way
                workload.try_once(sides.head)
            (finding,) = QualityCheck(workload, sides.head, []).against(sides.base)
        return finding

    return check


FUNCTION = {"quality": "evaluate.py:score"}, {"evaluate.py": EVALUATE, "helper.py": "SCALE = 1"}


def test_the_bases_code_scores_a_retrained_model(check):
    finding = check(*FUNCTION, {"m.onnx": scaling(0.5), "helper.py": "SCALE = 2"})
    assert (finding.base, finding.head, finding.is_alert) == (1, 0.5, True)


def test_an_edited_function_must_work_even_on_the_same_model(check):
    finding = check(*FUNCTION, {"evaluate.py": "def score(run): return 1"})
    assert finding.verdict == "failed" and "On head: `score` never ran the model" in finding.note


def test_the_cosine_with_the_base(check):
    settings = {"quality": "cosine", "values": {"x": 1}}
    finding = check(settings, {}, {"m.onnx": scaling(0)})
    assert (finding.base, finding.head) == (1, pytest.approx(0.5**0.5))


def test_a_cosine_that_replaces_a_broken_score_is_still_against_the_base(check):
    config = entry("m", model="m.onnx", quality="cosine", values={"x": 1})
    finding = check(FUNCTION[0], {}, {"m.onnx": scaling(0), "laggard.toml": config}, is_held=True)
    assert (finding.base, finding.head) == (1, pytest.approx(0.5**0.5))


@pytest.mark.parametrize("file", ["case.npz", "moved.npz"])
def test_stored_outputs_are_the_bases_and_get_no_other_check(check, file):
    settings = {"quality": {"against": "stored"}, "inputs": "case.npz"}
    after = {"m.onnx": scaling(0), file: npz(x=X, y=np.float32([[1, 0.1]]))}
    after["laggard.toml"] = entry("m", model="m.onnx", **settings | {"inputs": file})
    finding = check(settings, {"case.npz": npz(x=X, y=X)}, after)
    assert (finding.base, finding.head) == (1, pytest.approx(0.5**0.5))


def test_one_number_has_no_cosine_and_a_representation_is_no_cache():
    outputs = {"representation": X[:, :1], "y": X}
    with pytest.raises(BenchmarkError, match="'representation' is one number"):
        cosine.similarity(Cosine(), outputs, outputs, {})


def test_pooling_leaves_out_padding_and_a_cache_is_not_the_main_output():
    one, other = np.float32([[[1, 0], [0, 1], [5, 0]]]), np.float32([[[0, 1], [1, 0], [0, 5]]])
    sides = {"present.0": X, "y": one}, {"present.0": X, "y": other}
    feed = {"attention_mask": np.array([[1, 1, 0]])}
    assert [cosine.similarity(Cosine(pooled=p), *sides, feed) for p in (True, False)] == [1, 0]
    with pytest.raises(BenchmarkError, match="Name one of these under `cosine`"):
        cosine.similarity(Cosine(cosine=["z"]), *sides, feed)
