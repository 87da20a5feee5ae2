"""What a workflow run asks of Laggard."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot import git
from bot.errors import UsageError

BOT = "github-actions[bot]"
PRIVILEGED = (
    "Laggard measures nothing on {}, where a fork's code would get this repository's secrets. "
    "Measure on pull_request, and give that run's report to the input reports on workflow_run."
)


@dataclass(frozen=True)
class PullRequest:
    """Or an entry in the merge queue, or a branch: a commit to compare with what it would join."""

    commit: str
    base: str
    """A commit, or the full name of a branch."""
    pushed: str
    """The commit that people see, where `commit` is a test merge."""
    number: int | None
    read_only: bool = False
    queued: bool = False


@dataclass(frozen=True)
class Push:
    """A commit of the default branch, whether a push, a schedule or a person started the run."""

    commit: str
    branch: str


@dataclass(frozen=True)
class ForkRun:
    """Another run, which measured a pull request and could not comment."""

    pushed: str
    owner: str
    branch: str


@dataclass(frozen=True)
class Skipped:
    reason: str


@dataclass(frozen=True)
class Run:
    """The workflow run that measured."""

    job: str
    """Tells apart the jobs that run one config. Often empty."""
    order: tuple[int, int]
    """Its id and its attempt."""
    url: str
    is_first: bool = False
    """Whether a push started it, so that every earlier run is of an outdated commit."""


Task = PullRequest | Push | ForkRun
Activity = Task | Skipped


def activity(env: Mapping[str, str]) -> Activity:
    name = env["GITHUB_EVENT_NAME"]
    try:
        return _activity(name, env["GITHUB_SHA"], payload(env), env)
    except KeyError as missing:
        raise UsageError(f"The {name} event lacks {missing}. Run the workflow again.") from None


def run(env: Mapping[str, str], job_id: str, only: Iterable[str]) -> Run:
    job = " ".join([job_id, *sorted(only)]).strip()
    own = {"id": env.get("GITHUB_RUN_ID", 0), "run_attempt": env.get("GITHUB_RUN_ATTEMPT", 1)}
    found = own | (event := payload(env)).get("workflow_run", {})
    url = f"{env['GITHUB_SERVER_URL']}/{env['GITHUB_REPOSITORY']}/actions/runs/{found['id']}"
    order = int(found["id"]), int(found["run_attempt"])
    return Run(job, order, url, order[1] == 1 and event.get("action") == "synchronize")


def payload(env: Mapping[str, str]) -> dict[str, Any]:
    return dict(json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes()))


def _activity(name: str, commit: str, event: dict[str, Any], env: Mapping[str, str]) -> Activity:
    if name == "pull_request":
        return _pull_request(commit, event["pull_request"], env)
    if name == "merge_group":
        group = event["merge_group"]
        named = re.search(r"/pr-(\d+)-\w+$", group.get("head_ref", ""))  # no field has the number
        number = int(named[1]) if named else None
        return PullRequest(commit, group["base_sha"], commit, number, queued=True)
    if name == "workflow_run":
        return _workflow_run(event["workflow_run"])
    if name == "pull_request_target":
        raise UsageError(PRIVILEGED.format(name))
    if name in ("push", "schedule", "workflow_dispatch"):
        return _on_ref(name, commit, event, env["GITHUB_REF"])
    raise UsageError(
        f"Laggard does not run on {name}. Use pull_request, merge_group, push, schedule or "
        "workflow_dispatch."
    )


def _pull_request(commit: str, pull: dict[str, Any], env: Mapping[str, str]) -> Activity:
    if pull.get("state") == "closed":
        return Skipped("the pull request is closed")
    origin = (pull["head"].get("repo") or {}).get("full_name")
    read_only = origin != env["GITHUB_REPOSITORY"] or env.get("GITHUB_ACTOR") == "dependabot[bot]"
    return PullRequest(commit, pull["base"]["sha"], pull["head"]["sha"], pull["number"], read_only)


def _workflow_run(other: dict[str, Any]) -> Activity:
    if other["event"] != "pull_request" or not other["head_repository"]:
        return Skipped("the run was not for a pull request")
    owner = other["head_repository"]["owner"]["login"]
    return ForkRun(other["head_sha"], owner, other["head_branch"])


def _on_ref(name: str, commit: str, event: dict[str, Any], ref: str) -> Activity:
    if event.get("deleted"):
        return Skipped("the push deleted a branch or a tag")
    default = ref if name == "schedule" else f"refs/heads/{event['repository']['default_branch']}"
    if ref == default:
        return Push(commit, ref.removeprefix("refs/heads/"))
    if name == "workflow_dispatch":
        return PullRequest(commit, default, commit, None)
    return Skipped("only the default branch is recorded")


def git_credentials(env: Mapping[str, str], token: str) -> git.Settings:
    if not (token and "GITHUB_SERVER_URL" in env):
        return ()
    server = env["GITHUB_SERVER_URL"].rstrip("/")
    key, login = f"http.{server}/.extraheader", base64.b64encode(f"x-access-token:{token}".encode())
    return [
        (key, ""),  # drops the header that actions/checkout left: two would be refused
        (key, f"AUTHORIZATION: basic {login.decode()}"),
        (f"url.{server}/.insteadOf", f"git@{server.partition('://')[2]}:"),  # submodules over SSH
    ]
