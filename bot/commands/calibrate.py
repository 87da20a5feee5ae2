"""Measures this runner's noise, and suggests thresholds."""

import sys
from pathlib import Path
from typing import Any

import click
import rich

from bot.commands import output
from bot.commands.measuring import open_workspace
from bot.compare.calibrate import calibrate
from bot.errors import LaggardError
from bot.publish.terminal import tables


def main(json: Path | None, **options: Any) -> None:
    with open_workspace(**options) as workspace:
        result = calibrate(workspace)
    output.save(result, json)
    rich.print(tables.calibration(result))
    click.echo(tables.thresholds_as_toml(result))
    sys.exit(LaggardError.exit_code if result.failures else 0)
