"""The gate, the label and the comment through the action's steps, on the scripted workload."""

import re
import shutil

import pytest
from support.action import Job, run
from support.scripted import CONFIG, slower
from support.team import Event


@pytest.fixture
def team(scripted_team):
    return scripted_team


def test_one_comment_follows_a_pull_request(team, github):
    event = team.pull_request(1, slower(100))
    job = run(team, event)
    (body,) = github.bodies(1)
    assert (job.code, job.outputs["verdict"], job.outputs["slower"]) == (1, "slower", "1")
    assert job.outputs["comment-url"] == github.at(1)[0]["html_url"]
    assert "slower, confirmed by a rerun" in body
    assert event.payload["pull_request"]["head"]["sha"][:7] in body
    assert len(github.calls) <= 5

    assert job.publish_again(fail_on_slowdown="false").code == 0
    github.label(1)
    job.publish_again(fail_on_slowdown="true")
    assert (job.code, job.outputs["verdict"], job.outputs["slower"]) == (0, "accepted", "0")
    assert "`maintainer` added" in job.summary
    assert job.report["findings"][0]["accepted"]
    github.label(1, event="unlabeled")

    assert run(team, team.pull_request(1, {"m.txt": "broken"})).code == 3
    assert "Not resolved" in github.bodies(1)[0]

    assert run(team, team.pull_request(1, slower(1))).code == 0
    (body,) = github.bodies(1)
    assert "Resolved" in body


def test_a_slowdown_on_the_base_branch_is_not_the_pull_requests(team, github):
    team.pull_request(1, {"README.md": "words"})
    team.push(slower(100))
    job = run(team, team.pull_request(1, {"README.md": "more words"}))
    assert (job.code, job.outputs["verdict"], github.places) == (0, "unchanged", [])
    assert "No slowdown" in job.summary


def test_without_a_test_merge_the_base_is_the_merge_base(team):
    team.pull_request(1, {"notes.md": "words"})
    event = team.pull_request(1, {"README.md": "words"})
    event.commit = event.payload["pull_request"]["head"]["sha"]
    event.payload["pull_request"]["base"]["sha"] = team.push({"other.md": "words"}).commit
    job = run(team, event)
    assert (job.code, job.report["base"]) == (0, team.first.commit)


def test_an_alert_that_could_not_be_told_is_raised_by_the_next_run(team, github):
    github.denied = {"contents"}
    first = run(team, team.first)
    assert (first.code, "contents: write" in first.summary) == (3, True)
    github.denied = set()
    assert first.publish_again().code == 0
    event = team.push(slower(100))
    github.merge(2, event.commit)
    github.denied = {"pull-requests"}
    assert (run(team, event).code, len(team.remote.records())) == (3, 2)
    github.denied = set()
    assert (run(team, team.push({"README.md": "words"})).code, github.places) == (1, [2])
    assert run(team, team.push(slower(0))).code == 0
    (body,) = github.bodies(2)
    assert "### ✅ Fixed." in body


def test_a_first_config_is_compared_and_a_missing_permission_keeps_the_result(team, github):
    github.denied = {"pull-requests", "contents"}
    files = {"app/laggard.toml": CONFIG, **slower(100)}
    job = run(team, team.pull_request(1, files), config="app/laggard.toml")
    assert (job.code, job.outputs["verdict"]) == (3, "slower")
    assert job.report["findings"][0]["verdict"] == "slower"
    assert re.search("slower.*pull-requests: write", job.summary, re.DOTALL)
    github.denied = set()
    assert job.publish_again().code == 1
    assert "changes the gate" not in github.bodies(1)[0]
    assert github.statuses[0]["context"] == "laggard / app/laggard.toml"


def test_shards_end_in_one_comment_which_a_missing_shard_does_not_resolve(team, github):
    two = {"laggard.toml": CONFIG + CONFIG.replace('"m"', '"n"').replace("m.txt", "n.txt")}
    two |= slower(0, "n.txt")
    for files in two, {}:
        assert run(team, team.push(files)).code == 0

    def matrix(event, shards):
        folder = team.folder / event.commit
        folder.mkdir()
        for shard in shards:
            part = run(team, event, shard=f"{shard}/2")
            assert part.code == 0
            shutil.copy(part.outputs["report"], folder / f"{shard}.json")
        event.is_bare = True
        return run(team, event, reports=folder).code

    assert matrix(team.pull_request(1, slower(100)), [1, 2]) == 1
    assert "1 slower · 1 unchanged" in github.bodies(1)[0]
    assert "- `m` `▁▁` +0.0% over 2 commits" in github.bodies(1)[0]
    assert matrix(team.pull_request(1, slower(0)), [2]) == 3
    (body,) = github.bodies(1)
    assert "Not resolved: the report of `shard 1/2` is missing" in body


def test_a_checkout_of_the_pushed_commit_gets_the_merged_config(team, github):
    team.pull_request(1, {"README.md": "words"})
    team.push({"laggard.toml": CONFIG + CONFIG.replace('name = "m"', 'name = "n"')})
    event = team.pull_request(1, {"README.md": "more words"})
    pushed = Event(
        event.name, event.payload["pull_request"]["head"]["sha"], event.ref, event.payload
    )
    job = run(team, pushed, env={"GITHUB_SHA": event.commit})
    assert {finding["benchmark"] for finding in job.report["findings"]} == {"m", "n"}
    assert (job.report["head"], github.places) == (event.commit, [])


def test_the_merge_queue_and_a_dispatch_on_a_branch_have_a_base(team, github):
    event = team.pull_request(1, {"README.md": "words"})
    group = {"base_sha": team.first.commit, "head_ref": "refs/heads/gh-readonly-queue/main/pr-1-ab"}
    queued = run(
        team, Event("merge_group", event.commit, group["head_ref"], {"merge_group": group})
    )
    team.push({"other.md": "words"})
    pushed = event.payload["pull_request"]["head"]["sha"]
    asked = run(team, Event("workflow_dispatch", pushed, "refs/heads/pull-1", team.first.payload))
    assert queued.report["base"] == asked.report["base"] == team.first.commit
    assert [(s["commit"], s["state"]) for s in github.statuses] == [(event.commit, "success")]


def test_a_second_push_is_compared_with_the_base_and_not_with_the_first(team):
    for percent in (100, 101):
        job = run(team, team.pull_request(1, slower(percent)))
        assert (job.code, job.report["base"]) == (1, team.first.commit)
    assert team.remote.git("branch", "--list", "laggard-data") == ""


def test_a_second_call_in_one_job_works(team):
    first, second = Job(team, team.first), Job(team, team.first)
    second.clone = first.clone
    assert (first.run().code, second.run().code, len(team.remote.records())) == (0, 0, 2)
    assert first.clone.git("status", "--short") + first.clone.git("for-each-ref") == ""


def test_the_bases_threshold_holds(team, github):
    job = run(
        team, team.pull_request(1, slower(20) | {"laggard.toml": CONFIG.replace("5%", "50%")})
    )
    assert (job.code, job.outputs["verdict"]) == (1, "slower")
    assert "It loosens `threshold` of `m` from 5% to 50%." in github.bodies(1)[0]
