"""Joins the reports of several jobs, or pools sessions."""

import sys
from pathlib import Path

from bot.commands import output
from bot.merge.files import merge


def main(files: tuple[Path, ...], json: Path | None) -> None:
    sys.exit(output.show(merge(files), json))
