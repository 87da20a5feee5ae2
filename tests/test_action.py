"""The action's steps, run as action.yml runs them. tests/system runs the file itself."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import models
from support.github import BOT, TOKEN
from support.project import CONFIG, Project
from support.team import Team


@pytest.fixture
def team(tmp_path, github):
    team = Team(tmp_path, github)
    team.first = team.push(
        {"laggard.toml": CONFIG, "m.onnx": models.dense(), "bot/__init__.py": "1/0"}
    )
    return team


def run(team, event, **inputs):
    home = Path(tempfile.mkdtemp(dir=team.folder))
    clone = team.check_out(event, home / "checkout")
    (home / "event").write_text(json.dumps(event.payload))
    env = os.environ | {
        "GITHUB_EVENT_NAME": event.name,
        "GITHUB_EVENT_PATH": str(home / "event"),
        "GITHUB_SHA": event.commit,
        "GITHUB_REF": event.ref,
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_API_URL": team.github.url,
        "GITHUB_SERVER_URL": team.github.url,
        "GITHUB_OUTPUT": str(home / "output"),
        "GITHUB_STEP_SUMMARY": str(home / "summary"),
        "LAGGARD_HOME": str(home),
        "LAGGARD_CONFIG": "",
        "LAGGARD_ONLY": "",
        "LAGGARD_ID": "",
        "LAGGARD_AUTHOR": BOT,
        "LAGGARD_FAIL_ON_SLOWDOWN": "true",
        **inputs,
    }
    log = written = ""
    for step in ("fetch", "measure", "fetch-suspects", "confirm", "publish"):
        if step in ("fetch-suspects", "confirm") and "suspects<<" not in written:
            continue
        token = {} if step in ("measure", "confirm") else {"LAGGARD_TOKEN": TOKEN}
        command = [sys.executable, "-I", "-m", "bot.action", step]
        done = subprocess.run(
            command, cwd=clone.path, env=env | token, capture_output=True, text=True
        )
        log += done.stdout
        written = (home / "output").read_text() if (home / "output").exists() else ""
        if done.returncode or "skipped" in written:
            break
    print(log)  # noqa: T201 - pytest shows it when a test fails
    assert TOKEN not in log
    outputs = {name: value for name, _, value in re.findall(r"(\S+)<<(\w+)\n(.*)\n\2", written)}
    summary = (home / "summary").read_text()
    return SimpleNamespace(code=done.returncode, outputs=outputs, summary=summary, log=log)


def test_one_comment_follows_a_pull_request(team, github):
    slower = team.pull_request(1, {"m.onnx": models.slow()})
    job = run(team, slower)
    (body,) = github.bodies(1)
    assert (job.code, job.outputs["verdict"], job.outputs["slower"]) == (1, "slower", "1")
    assert job.outputs["comment-url"] == github.comments[0]["html_url"]
    assert "slower, confirmed by a rerun" in body
    assert slower.payload["pull_request"]["head"]["sha"][:7] in body
    assert len(github.calls) <= 2

    assert run(team, team.pull_request(1, {"m.onnx": b"broken"})).code == 3
    assert "Not resolved" in github.bodies(1)[0]

    assert run(team, team.pull_request(1, {"m.onnx": models.dense(1)})).code == 0
    (body,) = github.bodies(1)
    assert "Resolved" in body


def test_a_slowdown_on_the_base_branch_is_not_the_pull_requests(team, github):
    team.pull_request(1, {"README.md": "words"})
    team.push({"m.onnx": models.slow()})
    job = run(team, team.pull_request(1, {"README.md": "more words"}))
    assert (job.code, job.outputs["verdict"], github.comments) == (0, "unchanged", [])
    assert "No slowdown" in job.summary


def test_without_a_test_merge_the_base_is_the_merge_base(team):
    team.pull_request(1, {"m.onnx": models.slow()})
    event = team.pull_request(1, {"README.md": "words"})
    event.commit = event.payload["pull_request"]["head"]["sha"]
    event.payload["pull_request"]["base"]["sha"] = team.push({"other.md": "words"}).commit
    job = run(team, event, LAGGARD_FAIL_ON_SLOWDOWN="false")
    assert (job.code, job.outputs["verdict"]) == (0, "slower")
    assert json.loads(Path(job.outputs["report"]).read_text())["base"] == team.first.commit


def test_a_push_of_several_comments_on_the_pull_request_that_slowed_it(team, github):
    assert run(team, team.first).code == 0
    pushes = [team.push({"m.onnx": m}) for m in (models.dense(1), models.slow(1), models.slow(2))]
    github.merged = {push.commit: number for number, push in enumerate(pushes, 1)}
    assert run(team, pushes[-1]).code == 1
    assert [comment["issue"] for comment in github.comments] == [2]
    assert {record["commit"] for record in team.remote.records()} == {
        team.first.commit,
        pushes[-1].commit,
    }


def test_a_private_submodule_is_fetched_before_the_token_goes(team, github):
    library = Project.create(team.folder / "library")
    library.add_remote(github.root / "o/library")
    commits = [library.commit({"m.onnx": model}) for model in (models.dense(), models.slow())]
    library.git("push", "origin", "main")
    team.project.git("clone", library.path, "lib")
    Project(team.project.path / "lib").git("checkout", commits[0])
    modules = '[submodule "lib"]\npath = lib\nurl = ../library\n'
    team.push({".gitmodules": modules, "laggard.toml": CONFIG.replace("m.onnx", "lib/m.onnx")})
    Project(team.project.path / "lib").git("checkout", commits[1])
    assert run(team, team.pull_request(1, {})).outputs["verdict"] == "slower"


def test_a_read_only_token_keeps_the_verdict(team, github):
    github.read_only = True
    fork = run(team, team.pull_request(1, {"m.onnx": models.slow()}, origin="fork/r"))
    assert (fork.code, "slower" in fork.summary) == (1, True)
    own = run(team, team.pull_request(1, {}))
    assert (own.code, "pull-requests: write" in own.summary) == (3, True)
    push = run(team, team.first)
    assert (push.code, "contents: write" in push.summary) == (3, True)


def test_output_of_setup_is_no_command_and_reaches_no_comment(team):
    setup = "setup = 'echo ::error::printed; test -z \"$GITHUB_OUTPUT\"; exit 9'"
    job = run(team, team.pull_request(1, {"laggard.toml": CONFIG + setup}))
    live = re.sub(r"::stop-commands::(\w+)\n.*?\n::\1::", "", job.log, flags=re.DOTALL)
    assert "::error::printed" in job.log
    assert "printed" not in live + job.summary
    assert "exit code 9" in job.summary


def test_a_wrong_config_is_in_the_summary(team):
    job = run(team, team.pull_request(1, {"laggard.toml": CONFIG + "thread = 2"}))
    assert (job.code, job.outputs["verdict"]) == (2, "failed")
    assert "did you mean 'threads'" in job.summary


def test_other_branches_are_skipped_and_unsafe_events_refused(team):
    team.first.ref = "refs/heads/topic"
    assert run(team, team.first).outputs == {"verdict": "skipped"}
    team.first.name = "pull_request_target"
    assert run(team, team.first).code == 2


def test_a_checkout_that_belongs_to_another_user_is_used(team):
    event = team.pull_request(1, {"README.md": "words"})
    assert run(team, event, GIT_TEST_ASSUME_DIFFERENT_OWNER="1").outputs["verdict"] == "unchanged"
