"""What a workflow run asks of Laggard."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot import git
from bot.errors import UsageError


@dataclass(frozen=True)
class Proposal:
    """A pull request, or an entry in the merge queue, which has no number."""

    commit: str
    base: str
    pushed: str
    number: int | None
    read_only: bool = False


@dataclass(frozen=True)
class Landed:
    commit: str


@dataclass(frozen=True)
class Skipped:
    reason: str


Activity = Proposal | Landed | Skipped


def activity(env: Mapping[str, str]) -> Activity:
    name, commit = env["GITHUB_EVENT_NAME"], env["GITHUB_SHA"]
    try:
        return _activity(name, commit, json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes()), env)
    except KeyError as missing:
        raise UsageError(f"The {name} event lacks {missing}. Run the workflow again.") from None


def _activity(name: str, commit: str, event: dict[str, Any], env: Mapping[str, str]) -> Activity:
    if name == "pull_request":
        pull = event["pull_request"]
        origin = (pull["head"].get("repo") or {}).get("full_name")
        read_only = (
            origin != env["GITHUB_REPOSITORY"] or env.get("GITHUB_ACTOR") == "dependabot[bot]"
        )
        return Proposal(commit, pull["base"]["sha"], pull["head"]["sha"], pull["number"], read_only)
    if name == "merge_group":
        return Proposal(commit, event["merge_group"]["base_sha"], commit, None)
    if name not in ("push", "schedule", "workflow_dispatch"):
        raise UsageError(f"Laggard does not run on {name}. Use it on pull_request and push.")
    if event.get("deleted"):
        return Skipped("the push deleted a branch")
    if (
        name != "schedule"
        and env["GITHUB_REF"] != f"refs/heads/{event['repository']['default_branch']}"
    ):
        return Skipped("only the default branch is recorded")
    return Landed(commit)


def git_credentials(env: Mapping[str, str], token: str) -> git.Settings:
    if not token:
        return ()
    server = env["GITHUB_SERVER_URL"].rstrip("/")
    key, login = f"http.{server}/.extraheader", base64.b64encode(f"x-access-token:{token}".encode())
    return [
        (key, ""),  # drops the header that actions/checkout left: two would be refused
        (key, f"AUTHORIZATION: basic {login.decode()}"),
        (f"url.{server}/.insteadOf", f"git@{server.partition('://')[2]}:"),  # submodules over SSH
    ]
