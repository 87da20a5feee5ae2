"""Tries a config on a history."""

from pathlib import Path

import click

from bot.formats import report_file
from bot.history.replay import replay_branch, replay_file
from bot.history.wording import replayed


def main(file: Path | None, config: Path | None, only: tuple[str, ...], json: Path | None) -> None:
    result = replay_file(file, config, only) if file else replay_branch(config, only)
    if json:
        json.write_bytes(report_file.dump(result))
    click.echo(replayed(result))
