import re
import sys

import pytest
from support import models
from support.project import CONFIG, Project


@pytest.fixture
def project(project):
    project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    return project


def test_a_slowdown_is_confirmed_on_fresh_data_and_explained(project):
    project.commit({"m.onnx": models.slow()})
    result = project.laggard("compare", "HEAD~1", "HEAD")
    finding = result.finding()
    assert (result.code, finding["verdict"], finding["confirmed"]) == (1, "slower", True)
    assert 0 < finding["interval"][0] < finding["change"] < finding["interval"][1]
    assert finding["operators"][0]["op_type"] == finding["cause"]["op_type"] == "Softplus"
    (evidence,) = result.data["evidence"]
    assert len(evidence["screening"]) >= 2
    assert len(evidence["rerun"]) >= 6
    assert evidence["rerun"][0]["head"]["samples"]
    assert "4 new Softplus nodes in place of Relu" in result.output


def test_other_weights_are_measured_and_unchanged(project):
    project.git("checkout", "-b", "work")
    project.commit({"notes.txt": "a commit since the merge base"})
    project.write({"m.onnx": models.dense(seed=1)})
    result = project.laggard("compare")
    assert (result.code, result.finding()["verdict"]) == (0, "unchanged")
    assert result.data["base"] == project.git("rev-parse", "main")
    assert result.data["evidence"][0]["screening"]


def test_two_files_need_no_config_and_no_git(tmp_path):
    desk = Project(tmp_path / "desk")
    desk.write({"old.onnx": models.slow(), "new.onnx": models.dense()})
    faster = desk.laggard("compare", "old.onnx", "new.onnx")
    assert faster.finding("new")["verdict"] == "faster"
    assert desk.laggard("compare", "new.onnx", "old.onnx").code == 1
    missing = desk.laggard("compare", "old.onnx", "typo.onnx")
    assert (missing.code, missing.finding("typo")["verdict"]) == (3, "failed")


def test_a_slowdown_on_one_call_in_five_is_caught_by_the_mean(project):
    project.commit({"m.onnx": models.sometimes_slow(0.0)})
    project.write({"m.onnx": models.sometimes_slow(0.2)})
    result = project.laggard("compare", "HEAD")
    assert result.code == 1
    assert result.finding()["verdict"] == "unchanged"
    assert result.finding(metric="mean")["confirmed"]
    # The profiled calls may meet the rare branch too seldom to name it, but never name another.
    mean = result.finding(metric="mean")
    assert mean["cause"]["op_type"] == "Softplus" if mean["cause"] else mean["explanation"]["doubt"]


def test_identical_models_are_not_measured(project):
    project.commit({"README.md": "words"})
    result = project.laggard("compare", "HEAD~1", "HEAD")
    assert (result.code, result.finding()["verdict"], result.data["evidence"]) == (
        0,
        "unchanged",
        [],
    )
    assert "Not measured" in result.output


def test_identical_models_under_new_settings_must_still_work(project):
    project.write({"laggard.toml": CONFIG + 'providers = ["cuda"]\n'})
    result = project.laggard("compare")
    assert (result.code, result.finding()["verdict"]) == (3, "failed")


def test_a_model_that_is_broken_on_both_sides_does_not_pass(project):
    project.commit({"m.onnx": models.dense().SerializeToString()[:-999]})
    assert project.laggard("compare").code == 3


def test_an_added_benchmark_says_so_and_a_dropped_one_is_still_compared(project):
    project.write({"laggard.toml": CONFIG.replace('"m', '"new'), "new.onnx": models.dense()})
    result = project.laggard("compare")
    assert result.code == 0
    assert [result.finding(name)["verdict"] for name in ("new", "m")] == ["added", "unchanged"]
    assert result.values("new")["latency"] > 0


def test_an_ignored_model_is_not_new_for_ever(project):
    config = CONFIG.replace('"m', '"new')
    project.write({"laggard.toml": config, "new.onnx": models.dense(), ".gitignore": "new.onnx"})
    assert "On base: There is no file new.onnx" in project.laggard("compare").finding("new")["note"]


def test_a_moved_model_is_compared_with_its_old_self(project):
    config = CONFIG.replace("m.onnx", "models/v2.onnx")
    project.commit({"laggard.toml": config, "m.onnx": None, "models/v2.onnx": models.slow()})
    assert project.laggard("compare", "HEAD~1", "HEAD").code == 1


def test_a_renamed_axis_keeps_its_size_on_the_base(project):
    project.commit({"laggard.toml": CONFIG + "dims = { batch = 4 }"})
    project.write(
        {"laggard.toml": CONFIG + "dims = { rows = 4 }", "m.onnx": models.dense(axis="rows")}
    )
    pair = project.laggard("compare").data["evidence"][0]["screening"][0]
    assert pair["base"]["shapes"] == pair["head"]["shapes"] == {"x0": [4, 96, 96]}


@pytest.mark.parametrize(
    ("limit", "code", "state"),
    [("200 kB", 1, "broken"), ("100 kB", 0, "already broken"), ("1 MB", 0, "met")],
)
def test_a_limit_fails_only_the_change_that_breaks_it(project, limit, code, state):
    config = CONFIG.replace("40%", "900%") + f'limits = {{ model_size = "{limit}" }}'
    project.write({"laggard.toml": config, "m.onnx": models.dense(layers=6)})
    result = project.laggard("compare")
    assert (result.code, result.finding(metric="model_size")["limit_state"]) == (code, state)


def test_a_new_limit_that_the_same_model_breaks_is_reported(project):
    project.write({"laggard.toml": CONFIG + 'limits = { model_size = "1 kB" }'})
    result = project.laggard("compare")
    state = result.finding(metric="model_size")["limit_state"]
    assert (result.code, state) == (0, "already broken")
    project.commit()
    assert project.laggard("compare", "HEAD").data["evidence"] == []


def test_a_committed_interpreter_that_changed_is_not_the_same_runtime(project):
    project.write(
        {
            "laggard.toml": CONFIG + 'python = "bin/py"',
            "bin/py": f'#!/bin/sh\nexec {sys.executable} "$@"\n',
        }
    )
    (project.path / "bin/py").chmod(0o755)
    project.commit()
    project.write({"bin/py": (project.path / "bin/py").read_text() + "# another\n"})
    result = project.laggard("compare", "HEAD")
    assert (result.code, "interpreter bin/py changed" in result.finding()["note"]) == (3, True)
    project.write({"laggard.toml": CONFIG + 'python = "bin/py"\nsetup = "true"'})
    assert project.laggard("compare", "HEAD").data["evidence"]


def test_gpu_memory_cannot_be_gated_on_the_cpu_alone(project):
    config = CONFIG + 'thresholds = { gpu_memory = "5%" }'
    project.write({"laggard.toml": config, "m.onnx": models.dense(1)})
    assert project.laggard("compare").finding(metric="gpu_memory")["verdict"] == "failed"


def test_a_case_that_the_run_had_no_time_for_fails(project):
    project.write({"laggard.toml": CONFIG + '[run]\nbudget = "1 ms"', "m.onnx": models.dense(1)})
    result = project.laggard("compare")
    assert result.code == 3
    assert "time was up" in result.finding()["note"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "'nowhere' is not a commit"),
        (["--only", "n"], "No benchmark is named 'n'"),
        (["m.onnx", "HEAD"], "two model files or two commits"),
        (["--config", "absent.toml"], "Cannot read .*absent.toml"),
    ],
)
def test_wrong_usage_exits_2(project, arguments, message):
    result = project.laggard("compare", *arguments)
    assert result.code == 2
    assert re.search(message, result.output)


def test_the_demo_prints_a_comment(tmp_path):
    result = Project(tmp_path / "anywhere").laggard("demo")
    assert result.code == 0
    assert result.output.count("Recorded") == 4
    assert re.search(r"The dashboard: file://.*/index.html", result.output)
    assert re.search(r"### 🔴 `encoder` is [\d,]+% slower, confirmed by a rerun", result.output)


@pytest.mark.parametrize(("base", "head"), [(4, "batch"), ("batch", 4)])
def test_an_open_axis_takes_the_other_sides_size(project, base, head):
    project.commit({"m.onnx": models.dense(axis=base)})
    project.write({"m.onnx": models.dense(axis=head)})
    result = project.laggard("compare")
    pair = result.data["evidence"][0]["screening"][0]
    assert pair["base"]["shapes"] == pair["head"]["shapes"] == {"x0": [4, 96, 96]}
    assert result.finding()["verdict"] == "unchanged"


def test_sides_that_cannot_be_fed_the_same_fail(project):
    project.commit({"m.onnx": models.dense(axis=1)})
    project.write({"m.onnx": models.dense(), "laggard.toml": CONFIG + "dims = { batch = 8 }"})
    assert (
        "[1, 96, 96] on base and [8, 96, 96] on head"
        in project.laggard("compare").finding()["note"]
    )
