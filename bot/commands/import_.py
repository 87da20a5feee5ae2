"""Stores another tool's history."""

from pathlib import Path

import click

from bot.history.importing import import_history
from bot.words import printable


def main(file: Path, config: Path | None) -> None:
    click.echo("\n".join(map(printable, import_history(file, config))))
