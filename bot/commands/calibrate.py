"""Measures this runner's noise, and suggests thresholds."""

import sys
from pathlib import Path

import click
import rich

from bot.commands import output
from bot.compare.calibrate import calibrate
from bot.compare.workspace import Workspace
from bot.errors import LaggardError
from bot.process.resources import Resources
from bot.publish.terminal import tables


def main(
    resources: Resources, config: Path | None, only: tuple[str, ...], json: Path | None
) -> None:
    with output.progress_bar(resources) as resources:
        result = calibrate(Workspace(resources, Path.cwd(), config, only))
    output.save(result, json)
    rich.print(tables.calibration(result))
    click.echo(tables.thresholds_as_toml(result))
    sys.exit(LaggardError.exit_code if result.failures else 0)
