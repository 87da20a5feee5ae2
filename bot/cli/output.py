"""Prints a result, and writes it as data."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from bot.model.report import Report
    from bot.model.results import Listing


def save(result: object, file: Path | None) -> None:
    if file:
        from bot.formats import report_file

        file.write_bytes(report_file.dump(result))


def show(result: "Report | Listing", file: Path | None) -> None:
    import rich

    from bot.model.results import Listing
    from bot.render import results, terminal

    save(result, file)
    rich.print(results.table(result) if isinstance(result, Listing) else terminal.report(result))


def finish(result: "Report | Listing", file: Path | None) -> NoReturn:
    show(result, file)
    sys.exit(result.exit_code)
