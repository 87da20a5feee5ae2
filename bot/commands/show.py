"""Prints a file of results or a profile."""

from pathlib import Path

import rich

from bot.commands import output
from bot.formats.any_file import read_anything
from bot.formats.profiles import measurements
from bot.publish.terminal import profiles
from bot.results.other_tools import Listing
from bot.results.profile import Profile


def main(file: Path, json: Path | None) -> None:
    content = read_anything(file)
    if isinstance(content, Profile):
        output.save(Listing("profile", measurements(content)), json)
        rich.print(profiles.table(content))
    else:
        output.show(content, json)
