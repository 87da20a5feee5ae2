"""Building the dashboard in a workflow."""

from collections.abc import Mapping

from bot import git
from bot.publish.github.events import git_credentials, payload


def may_publish(env: Mapping[str, str]) -> bool:
    """At a desk, a site goes nowhere."""
    if "GITHUB_EVENT_PATH" not in env:
        return True
    return payload(env).get("repository", {}).get("private") is False


def credentials(env: Mapping[str, str]) -> git.Settings:
    return git_credentials(env, env.get("GITHUB_TOKEN", "")) if "GITHUB_SERVER_URL" in env else ()
