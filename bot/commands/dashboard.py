"""Turns the stored history into a static site."""

import os
from pathlib import Path

import click

from bot import git
from bot.errors import UsageError
from bot.publish.dashboard.build import build
from bot.publish.github import events
from bot.words import counted, printable


def main(folder: Path, allow_private: bool) -> None:
    env = os.environ
    needs_check = "GITHUB_EVENT_PATH" in env and not allow_private  # at a desk, a site goes nowhere
    if needs_check and events.payload(env).get("repository", {}).get("private") is not False:
        raise UsageError(
            "This repository is not known to be public, and a Pages site usually is. The dashboard "
            "shows commit subjects, benchmark names and timings. To go ahead, add --allow-private."
        )
    credentials = events.git_credentials(env, env.get("GITHUB_TOKEN", ""))
    overview = build(folder, git.discover(Path.cwd()), credentials)
    for note in overview.notes:
        click.echo(printable(note))
    benchmarks = counted(len(overview.timelines), "benchmark")
    click.echo(f"Wrote the dashboard of {benchmarks}: {(folder / 'index.html').resolve().as_uri()}")
