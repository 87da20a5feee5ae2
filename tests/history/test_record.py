"""The logic of recording, on the scripted workload."""

import re
import subprocess

import pytest
from support.action import run
from support.project import Project
from support.scripted import CONFIG, slower

pytestmark = pytest.mark.usefixtures("no_processes")
BROKEN = {"m.txt": "does not load"}


@pytest.fixture
def remote(project, tmp_path):
    project.commit({"laggard.toml": CONFIG, **slower(0)})
    return project.add_remote(tmp_path / "remote.git")


@pytest.fixture
def recorded(project, remote):
    assert project.laggard("record").code == 0
    return remote


def alerts(result):
    return [(a["state"], a["shape"], a["first_slow"]) for a in result.data["record"]["alerts"]]


def stored(result, name="m"):
    return result.data["record"]["cases"][name]


def test_the_slow_commit_among_unmeasured_ones_is_found_once_and_then_fixed(project, remote):
    project.laggard("record")
    project.commit(BROKEN)
    good = project.commit(slower(0))
    culprit = project.commit(slower(100))
    head = project.commit({"README.md": "words"})
    result = project.laggard("record")
    assert result.code == 1
    assert [(c["base"], c["head"]) for c in result.data["culprits"]] == [(good, culprit)]
    project.commit({"README.md": "more words"})
    result = project.laggard("record")
    assert (result.code, stored(result)["control"]) == (0, head)
    fix = project.commit(slower(0))
    (update,) = project.laggard("record").data["updates"]
    assert (update["state"], update["first_slow"], update["updated_at"]) == ("fixed", culprit, fix)


def test_a_drift_is_one_gradual_alert_and_a_range_resumes(project, recorded):
    start = project.git("rev-parse", "HEAD")
    commits = [project.commit(slower(2 * step)) for step in range(1, 8)]
    first = project.laggard("record", f"{start}..{commits[3]}")
    assert first.code == 1
    assert f"gradually, from `{commits[0][:7]}` to `{commits[2][:7]}`" in first.output
    rest = project.laggard("record", f"{start}..")
    assert rest.output.count("Stored") == 3
    told = {a["raised_at"]: a for r in recorded.records() for a in r["alerts"] if a["change"] > 0.1}
    assert [(at, a["shape"], a["first_slow"]) for at, a in told.items()] == [
        (commits[2], "gradual", commits[0])
    ]
    assert "already" in project.laggard("record", f"{start}..").output
    replayed = project.laggard("replay")
    assert [a["first_slow"] for a in replayed.data["alerts"]] == [commits[0]]


def test_commits_that_do_not_build_beside_the_culprit_make_a_range(project, recorded):
    broken = project.commit(BROKEN)
    project.commit(slower(20))
    result = project.laggard("record")
    assert (result.code, alerts(result)) == (1, [("open", "range", broken)])


def test_a_shallow_clone_and_a_new_name_keep_the_series(project, recorded, tmp_path):
    control = project.git("rev-parse", "HEAD")
    culprit = project.commit(slower(20))
    renamed = CONFIG.replace('"m"', '"n"\nformer_names = ["m"]')
    project.commit({"laggard.toml": renamed})
    project.git("push", "origin", "main")
    clone = tmp_path / "clone"
    subprocess.run(
        ["git", "clone", "-q", "--depth=1", f"file://{recorded.path}", clone], check=True
    )
    result = Project(clone).laggard("record")
    assert stored(result, "n")["control"] == control
    assert alerts(result) == [("open", "step", culprit)]


def test_rewritten_commits_and_other_configs_are_no_part_of_the_series(project, recorded):
    root = project.git("rev-parse", "HEAD")
    project.commit(slower(20))
    assert project.laggard("record").code == 1
    project.git("reset", "--hard", root)
    parent = project.commit({"other.toml": CONFIG})
    project.commit(slower(1))
    own, other = project.laggard("record"), project.laggard("record", "--config", "other.toml")
    assert (own.code, stored(own)["control"], alerts(own)) == (0, root, [])
    assert stored(other)["control"] == parent


def test_a_new_definition_starts_a_segment_and_blames_no_commit(project, recorded):
    project.commit({"laggard.toml": CONFIG + "threads = 2\n"})
    result = project.laggard("record")
    assert (result.code, alerts(result)) == (0, [])
    assert len({record["segment"][0] for record in recorded.records()}) == 2


def test_a_fix_in_a_new_segment_closes_the_alert(project, recorded):
    project.commit(slower(20))
    assert project.laggard("record").code == 1
    project.commit({"laggard.toml": CONFIG + "threads = 2\n"})
    assert project.laggard("record").data["updates"] == []
    project.commit(slower(0))
    assert [update["state"] for update in project.laggard("record").data["updates"]] == ["fixed"]


def test_a_control_that_no_longer_builds_gives_way(project, tmp_path):
    gone = tmp_path / "gone"
    gone.touch()
    config = CONFIG + 'setup = "sh build.sh"\n'
    project.commit({"laggard.toml": config, "build.sh": f"test -e {gone}", **slower(0)})
    project.laggard("record")
    parent = project.commit({"build.sh": "true", **slower(3)})
    project.laggard("record")
    gone.unlink()
    project.commit(slower(4))
    result = project.laggard("record")
    assert (result.code, stored(result)["control"]) == (0, parent)
    assert stored(result)["control_levels"]["latency"] == pytest.approx(0.03, abs=0.002)


def test_a_pin_change_fails_one_commit_and_not_the_next(project, remote):
    project.commit({"requirements.txt": "onnxruntime==1.20"})
    project.laggard("record")
    project.commit({"requirements.txt": "onnxruntime==1.21"})
    assert project.laggard("record").code == 3
    project.commit()
    assert project.laggard("record").code == 0


def test_every_slow_commit_before_an_obstacle_is_found(project, recorded):
    project.commit({"requirements.txt": "onnxruntime==1.20"})
    project.laggard("record")
    culprits = [project.commit(slower(percent)) for percent in (20, 50)]
    project.commit({"requirements.txt": "onnxruntime==1.21"})
    assert [culprit["head"] for culprit in project.laggard("record").data["culprits"]] == culprits


@pytest.mark.parametrize("fault", ["refused", "unreachable"])
def test_a_failed_push_keeps_the_results(project, remote, fault):
    hook, hidden = remote.path / "hooks/pre-receive", remote.path.with_name("hidden")
    if fault == "refused":
        hook.write_text("#!/bin/sh\nexit 1\n")
        hook.chmod(0o755)
    else:
        remote.path.rename(hidden)
    result = project.laggard("record")
    assert result.code == 3
    assert result.values()["latency"] > 0
    hook.unlink() if fault == "refused" else hidden.rename(remote.path)
    kept = re.search(r"laggard publish (\S+)", result.output)[1]
    assert [project.laggard("publish", kept).code for _ in range(2)] == [0, 0]
    assert len(remote.records()) == 1


def test_without_a_remote_the_branch_is_local(project):
    project.commit({"laggard.toml": CONFIG, **slower(0)})
    assert project.laggard("record").code == 0
    assert len(project.records()) == 1


def test_a_branch_that_holds_something_else_is_left_alone(project, remote):
    project.git("push", "origin", "main:laggard-data")
    result = project.laggard("record")
    assert result.code == 3
    assert "holds something other" in result.output
    assert remote.git("rev-parse", "laggard-data") == project.git("rev-parse", "main")


def test_a_case_that_runs_rarely_is_sought_beyond_the_window(project):
    other = CONFIG.replace('"m"', '"n"')
    project.commit({"laggard.toml": f"[history]\nwindow = 1\n{CONFIG}{other}", **slower(0)})
    project.laggard("record", "--only", "m")
    culprit = project.commit(slower(30))
    project.laggard("record", "--only", "n")
    project.commit()
    project.laggard("record", "--only", "n")
    project.commit()
    assert alerts(project.laggard("record", "--only", "m")) == [("open", "step", culprit)]


def test_a_backfill_does_not_pass_for_a_fix(project):
    commits = [project.commit({"laggard.toml": CONFIG, **slower(size)}) for size in (40, 0, 0, 20)]
    assert project.laggard("record").code == 1
    project.laggard("record", f"{commits[0]}..{commits[2]}")
    project.commit()
    result = project.laggard("record")
    assert (result.code, alerts(result)) == (0, [("open", "step", commits[3])])


def test_a_fix_that_was_recorded_before_its_slowdown_is_told_once(project, recorded):
    culprit, fix = project.commit(slower(20)), project.commit(slower(0))
    assert [project.laggard("record", commit).code for commit in (fix, culprit)] == [0, 1]
    project.commit()
    assert [update["updated_at"] for update in project.laggard("record").data["updates"]] == [fix]
    project.commit()
    assert project.laggard("record").data["updates"] == []


def test_a_limit_is_not_fixed_while_it_is_broken(project):
    project.commit({"laggard.toml": CONFIG + 'limits = { latency = "1.01 ms" }', **slower(0)})
    states = []
    for size in (20, 2, 0):
        project.commit(slower(size))
        states += [state for state, _, _ in alerts(project.laggard("record"))]
    assert states == ["open", "open", "fixed"]


def test_commits_after_a_control_that_is_lost_are_still_searched(project, tmp_path):
    (gone := tmp_path / "gone").touch()
    config = CONFIG + 'setup = "sh build.sh"\n'
    project.commit({"laggard.toml": config, "build.sh": f"test -e {gone}", **slower(0)})
    project.laggard("record")
    gone.unlink()
    project.commit({"build.sh": "true"})
    culprit = project.commit(slower(30))
    result = project.laggard("record")
    assert (result.code, alerts(result)) == (3, [("open", "step", culprit)])


def test_a_rerun_that_fails_clears_nothing(project, tmp_path):
    config = CONFIG + 'setup = "sh build.sh"\n'
    project.commit({"laggard.toml": config, "build.sh": "true", **slower(0)})
    project.laggard("record")
    (broken := tmp_path / "broken").touch()
    project.commit({"build.sh": f"test -e {broken}"})
    project.laggard("record")
    broken.unlink()
    project.commit({"build.sh": "true", **slower(30)})
    first = project.laggard("record")
    assert first.code == 3
    assert "cleared" not in [state for state, _, _ in alerts(first)]
    broken.touch()
    project.commit()
    assert project.laggard("record").code == 1


def test_of_a_push_of_eight_only_the_slow_commits_pull_request_is_told(scripted_team, github):
    team = scripted_team
    assert run(team, team.first).code == 0
    for number in range(1, 9):
        event = team.push(BROKEN if number == 4 else slower(50 * (number >= 6)))
        github.merge(number, event.commit)
    assert (run(team, event).code, github.places) == (1, [6])
    (body,) = github.bodies(6)
    assert "50% slower" in body
    (alert,) = [alert for record in team.remote.records() for alert in record["alerts"]]
    assert alert["state"] == "open"
    assert (run(team, team.push({"README.md": "words"})).code, github.places) == (0, [6])
