"""Building the dashboard in a workflow."""

import json
from collections.abc import Mapping
from pathlib import Path

from bot import git
from bot.github.events import git_credentials


def may_publish(env: Mapping[str, str]) -> bool:
    """At a desk, a site goes nowhere."""
    if "GITHUB_EVENT_PATH" not in env:
        return True
    event = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes())
    return event.get("repository", {}).get("private") is False


def credentials(env: Mapping[str, str]) -> git.Settings:
    return git_credentials(env, env.get("GITHUB_TOKEN", "")) if "GITHUB_SERVER_URL" in env else ()
