"""Every payload that GitHub publishes as an example."""

import json

import pytest
from support import octokit

from bot.errors import UsageError
from bot.publish.github import events

pytestmark = pytest.mark.system
SHA = "5" * 40
HANDLED = {"pull_request", "merge_group", "push", "workflow_dispatch", "workflow_run"}


@pytest.fixture
def read(tmp_path):
    def read(name, payload, **variables):
        (tmp_path / "event").write_text(json.dumps(payload))
        env = {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(tmp_path / "event"),
            "GITHUB_SHA": SHA,
            "GITHUB_REF": payload.get("ref", ""),
            "GITHUB_REPOSITORY": payload.get("repository", {}).get("full_name"),
            "GITHUB_SERVER_URL": "https://github.example",
        }
        return events.activity(env | variables), events.run(env | variables, "", [])

    return read


def test_pull_requests(read):
    for payload in octokit.payloads()["pull_request"]:
        pull, (found, run) = payload["pull_request"], read("pull_request", payload)
        assert run.is_first == (payload["action"] == "synchronize")
        assert not read("pull_request", payload, GITHUB_RUN_ATTEMPT="2")[1].is_first
        if payload["action"] == "closed":
            assert isinstance(found, events.Skipped)
            continue
        assert found == events.PullRequest(
            SHA, pull["base"]["sha"], pull["head"]["sha"], pull["number"]
        )
        for outsider in {"GITHUB_REPOSITORY": "upstream/r"}, {"GITHUB_ACTOR": "dependabot[bot]"}:
            assert read("pull_request", payload, **outsider)[0].read_only
        with pytest.raises(UsageError, match="secrets"):
            read("pull_request_target", payload)


def test_the_merge_queue(read):
    for payload in octokit.payloads()["merge_group"]:
        expected = events.PullRequest(
            SHA, payload["merge_group"]["base_sha"], SHA, 104, queued=True
        )
        assert read("merge_group", payload)[0] == expected


def test_pushes(read):
    landed = events.Push(SHA, "master")
    for payload in octokit.payloads()["push"]:
        if payload["ref"].startswith("refs/tags/"):
            assert isinstance(read("push", payload)[0], events.Skipped)
            continue
        assert read("push", payload)[0] == read("push", payload | {"forced": True})[0] == landed
        assert isinstance(read("push", payload | {"deleted": True})[0], events.Skipped)
        assert isinstance(read("push", payload | {"ref": "refs/heads/topic"})[0], events.Skipped)
    assert read("schedule", {"schedule": "0 0 * * *"}, GITHUB_REF="refs/heads/master")[0] == landed


def test_dispatches(read):
    for payload in octokit.payloads()["workflow_dispatch"]:
        default = payload["repository"]["default_branch"]
        assert read("workflow_dispatch", payload)[0] == events.Push(SHA, default)
        on_topic = read("workflow_dispatch", payload, GITHUB_REF="refs/heads/topic")[0]
        assert on_topic == events.PullRequest(SHA, f"refs/heads/{default}", SHA, None)


def test_finished_runs(read):
    for payload in octokit.payloads()["workflow_run"]:
        other = payload["workflow_run"]
        assert isinstance(read("workflow_run", payload)[0], events.Skipped)
        found, run = read("workflow_run", {"workflow_run": other | {"event": "pull_request"}})
        owner = other["head_repository"]["full_name"].partition("/")[0]
        assert found == events.ForkRun(other["head_sha"], owner, other["head_branch"])
        assert run.order == (other["id"], 1)


def test_every_other_event_is_refused_by_name(read):
    for name in octokit.payloads().keys() - HANDLED:
        for payload in octokit.payloads()[name]:
            with pytest.raises(UsageError, match=f"does not run on {name}"):
                read(name, payload)
