"""Prints a result, and writes it as data."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from bot.results.other_tools import Listing
    from bot.results.report import Report


def save(result: object, file: Path | None) -> None:
    if file:
        from bot.formats import report_file

        file.write_bytes(report_file.dump(result))


def show(result: "Report | Listing", file: Path | None) -> None:
    import rich

    from bot.publish.terminal import other_tools, tables
    from bot.results.other_tools import Listing

    save(result, file)
    rich.print(other_tools.table(result) if isinstance(result, Listing) else tables.report(result))


def finish(result: "Report | Listing", file: Path | None) -> NoReturn:
    show(result, file)
    sys.exit(result.exit_code)
