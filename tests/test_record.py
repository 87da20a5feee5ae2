import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import models
from support.project import CONFIG

from bot import git
from bot.analysis.history import choose_control
from bot.errors import LaggardError
from bot.model.evidence import Machine
from bot.model.findings import Verdict
from bot.model.history import Record, StoredCase
from bot.model.metrics import Gate
from bot.store.branch import DataBranch

MACHINE = Machine("Linux", "cpu", 2, 1, [])


@pytest.fixture
def remote(project, tmp_path):
    project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    return project.add_remote(tmp_path / "remote.git")


def stored(commit, control=None, change=0.0, verdict=Verdict.UNCHANGED):
    case = StoredCase(verdict, control, "1", {"latency": 1.0}, {"latency": (change, -1, 1)})
    return Record(commit, "laggard.toml", "2027-01-01", MACHINE, {"m": case})


def test_records_hold_summaries_and_never_change(project, remote):
    first = project.git("rev-parse", "HEAD")
    assert project.laggard("record").code == 0
    project.commit({"README.md": "words"})
    assert project.laggard("record").code == 0
    records = {record["commit"]: record for record in remote.records()}
    case = records[project.git("rev-parse", "HEAD")]["cases"]["m"]
    assert (records[first]["format"], case["control"], case["verdict"]) == (1, first, "unchanged")
    assert case["values"]["latency"] > 0
    assert remote.git("diff", "--name-status", "laggard-data~1", "laggard-data")[:7] == "A\truns/"
    assert project.git("branch", "--all") == "* main"


def test_the_slow_commit_among_unmeasured_ones_is_found_once(project, remote):
    project.laggard("record")
    project.commit({"m.onnx": b"does not load"})
    good = project.commit({"m.onnx": models.dense(1)})
    culprit = project.commit({"m.onnx": models.slow()})
    project.commit({"README.md": "words"})
    result = project.laggard("record")
    assert result.code == 1
    assert [(c["base"], c["head"]) for c in result.data["culprits"]] == [(good, culprit)]
    project.commit({"README.md": "more words"})
    assert project.laggard("record").code == 0


def test_a_pin_change_fails_one_commit_and_not_the_next(project, remote):
    project.commit({"requirements.txt": "onnxruntime==1.20"})
    project.laggard("record")
    project.commit({"requirements.txt": "onnxruntime==1.21"})
    assert project.laggard("record").code == 3
    project.commit()
    assert project.laggard("record").code == 0


def test_a_refused_push_keeps_the_results(project, remote):
    hook = remote.path / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    result = project.laggard("record")
    assert result.code == 3
    assert result.values()["latency"] > 0
    hook.unlink()
    kept = re.search(r"laggard publish (\S+)", result.output)[1]
    assert [project.laggard("publish", kept).code for _ in range(2)] == [0, 0]
    assert len(remote.records()) == 1


def test_an_unreachable_remote_is_an_error(project, remote):
    project.git("remote", "set-url", "origin", remote.path / "absent")
    assert project.laggard("record").code == 3


def test_without_a_remote_the_branch_is_local(project):
    project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    assert project.laggard("record").code == 0
    assert len(project.records()) == 1


def test_a_branch_that_holds_something_else_is_left_alone(project, remote):
    project.git("push", "origin", "main:laggard-data")
    result = project.laggard("record")
    assert result.code == 3
    assert "holds something other" in result.output
    assert remote.git("rev-parse", "laggard-data") == project.git("rev-parse", "main")


def test_writers_at_once_lose_nothing(project, remote, tmp_path):
    def write(index):
        DataBranch(git.Repo(project.path), tmp_path / f"w{index}").add(stored(f"{index:040x}"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    assert len(remote.records()) == 8


def test_damaged_records_are_skipped_and_newer_ones_refused(project, remote, tmp_path):
    branch = DataBranch(git.Repo(project.path), tmp_path / "data")
    commit = "a" * 40
    branch.add(stored(commit))

    def read_after_adding(text):
        project.git("pull", "origin", "laggard-data")
        project.commit({f"runs/aa/aa/{commit}/other.json": text})
        project.git("push", "origin", "laggard-data")
        branch.fetch()
        return branch.read("laggard.toml", [commit])

    project.git("fetch", "origin")
    project.git("checkout", "laggard-data")
    records, notes = read_after_adding("{ cut off")
    assert records == {commit: stored(commit)}
    assert "damaged" in notes[0]
    with pytest.raises(LaggardError, match="Upgrade Laggard"):
        read_after_adding('{"format": 2}')


@pytest.mark.parametrize(
    ("changes", "alert_at", "control"),
    [
        ([0.01, -0.01, 0.01], None, "3"),
        ([-0.05, 0.02, 0.02], None, "1"),
        ([0.0, 0.0, 0.08], None, "2"),
        ([0.0, 0.08, 0.0], 2, "3"),
    ],
)
def test_changes_that_add_up_are_rerun_from_where_they_began(changes, alert_at, control):
    records = {
        str(i): stored(
            str(i), str(i - 1), c, Verdict.SLOWER if i == alert_at else Verdict.UNCHANGED
        )
        for i, c in enumerate(changes, 1)
    }
    gate = Gate(0.03, {"latency": 0.03})
    assert choose_control("m", gate, ["4", "3", "2", "1", "0"], records) == control


def test_every_slow_commit_before_an_obstacle_is_found(project, remote):
    project.commit({"requirements.txt": "onnxruntime==1.20"})
    project.laggard("record")
    slower = (models.slow(), models.dense(layers=16, activation="Softplus"))
    culprits = [project.commit({"m.onnx": model}) for model in slower]
    project.commit({"requirements.txt": "onnxruntime==1.21"})
    assert [culprit["head"] for culprit in project.laggard("record").data["culprits"]] == culprits
