"""The action's steps on real models."""

import re
import signal
import subprocess

import psutil
import pytest
from support import models
from support.action import Job, run
from support.github import LOGIN, TOKEN
from support.project import CONFIG, LAGGARD, Project

from bot.process.environment import TOKENS


def outside_pauses(log):
    return re.sub(r"::stop-commands::(\w+)\n.*?\n::\1::", "", log, flags=re.DOTALL)


def test_deleting_one_model_of_a_folder_is_told(team, github):
    models_folder = {f"zoo/{name}.onnx": models.dense() for name in "ab"}
    team.push({"laggard.toml": CONFIG.replace("m.onnx", "zoo")} | models_folder)
    assert run(team, team.pull_request(1, {"zoo/b.onnx": None})).code == 0
    assert re.search(r"what the benchmarks check.*It removes `m\[b", github.bodies(1)[0], re.DOTALL)


def test_the_bases_threshold_holds_and_a_hostile_name_is_no_path_option_or_command(team, github):
    name = "--upload-pack=../../planted @all\\n::error::forged ##[error]forged"
    team.push({"laggard.toml": (config := CONFIG.replace('"m"', f'"{name}"') + 'setup = "true"')})
    loosened = {"laggard.toml": config.replace("40%", "9000%")}
    job = run(team, team.pull_request(1, loosened | {"m.onnx": models.slow()}))
    (command,) = filter(None, outside_pauses(job.log).splitlines())
    assert (job.code, command.startswith("::error title=Laggard::")) == (1, True)
    assert "### 🔴 `--upload-pack=../../planted @all ::error" in github.bodies(1)[0]
    assert re.search("It loosens `threshold` of `.*` from 40% to 9000%.", github.bodies(1)[0])
    assert not list(team.folder.parent.rglob("planted*"))


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"shard": "4/3"}, "no shard 4/3"),
        ({"status": "yes"}, "status must be true or false"),
        ({"reports": "nowhere"}, "Cannot read nowhere"),
        ({"reports": "bot"}, "Found 0 files"),
    ],
)
def test_a_wrong_input_is_named(team, inputs, said):
    job = run(team, team.first, **inputs)
    assert (job.code, job.outputs["verdict"], said in job.summary) == (2, "failed", True)


def test_a_private_submodule_is_fetched_before_the_token_goes(team, github):
    library = Project.create(team.folder / "library")
    library.add_remote(github.root / "o/library")
    commits = [library.commit({"m.onnx": model}) for model in (models.dense(), models.dense(1))]
    library.git("push", "origin", "main")
    team.project.git("clone", library.path, "lib")
    Project(team.project.path / "lib").git("checkout", commits[0])
    modules = '[submodule "lib"]\npath = lib\nurl = ../library\n'
    team.push({".gitmodules": modules, "laggard.toml": CONFIG.replace("m.onnx", "lib/m.onnx")})
    Project(team.project.path / "lib").git("checkout", commits[1])
    job = run(team, team.pull_request(1, {}))
    assert (job.code, bool(job.report["evidence"][0]["screening"])) == (0, True)


def test_a_forks_report_is_published_by_another_job(team, github):
    github.denied = {"pull-requests", "statuses"}
    event = team.pull_request(1, {"m.onnx": models.slow()}, origin="fork/r")
    fork = run(team, event)
    assert (fork.code, "slower" in fork.summary, github.places) == (1, True, [])

    github.denied = set()
    assert run(team, team.finished(event)).code == 2  # it would have had to run the fork's code
    published = run(team, team.finished(event), reports=fork.outputs["report"])
    assert (published.code, published.outputs["verdict"], github.places) == (0, "slower", [1])

    env = Job(team, team.finished(event), {"GITHUB_TOKEN": TOKEN}).env
    said = subprocess.check_output([LAGGARD, "publish", fork.outputs["report"]], env=env, text=True)
    assert (said.strip(), github.places) == (published.outputs["comment-url"], [1])
    assert [status["state"] for status in github.statuses] == ["failure"] * 2


def test_the_token_reaches_neither_setup_nor_the_disk(team):
    setup = f"setup = 'cat /proc/$$/environ /proc/$PPID/environ > {team.folder}/seen'"
    event = team.pull_request(1, {"laggard.toml": CONFIG + setup})
    job = run(team, event, env=dict.fromkeys(TOKENS, TOKEN))
    assert (job.code, b"GITHUB_SHA" in (team.folder / "seen").read_bytes()) == (0, True)
    assert job.step("fetch")  # leaves its scratch folder to be searched
    search = ["grep", "-rlF", "-e", TOKEN, "-e", LOGIN.split()[-1], team.folder]
    assert subprocess.run(search, capture_output=True).stdout == b""


@pytest.mark.parametrize("cancel", [signal.SIGINT, signal.SIGTERM])
def test_cancelling_leaves_nothing(team, cancel):
    setup = "setup = 'sleep 600 & echo started; wait'"
    job = Job(team, team.pull_request(1, {"laggard.toml": CONFIG + setup}))
    assert job.step("fetch")
    with job.start("measure") as process:
        next(line for line in process.stdout if line == "started\n")
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(cancel)
        assert process.wait(7) == 130
        process.stdout.read()  # ends only when every process that could write has gone
    assert all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in children)
    assert not (job.home / "scratch").exists()
    assert job.clone.git("worktree", "list").count("\n") == 0


def test_output_of_setup_is_no_command_and_reaches_no_comment(team):
    setup = "setup = 'echo ::error::printed; test -z \"$GITHUB_OUTPUT\"; exit 9'"
    job = run(team, team.pull_request(1, {"laggard.toml": CONFIG + setup}))
    assert "::error::printed" in job.log
    assert "printed" not in outside_pauses(job.log) + job.summary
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
    assert (
        run(team, event, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}).outputs["verdict"]
        == "unchanged"
    )
