"""Prints a result, and writes it as data."""

from pathlib import Path

import rich

from bot.formats import report_file
from bot.publish import flame_graph
from bot.publish.terminal import other_tools, tables
from bot.results.other_tools import Listing
from bot.results.report import Report


def save(result: object, file: Path | None) -> None:
    if file:
        file.write_bytes(report_file.dump(result))


def show(result: Report | Listing, file: Path | None) -> int:
    """Gives the result's exit code."""
    save(result, file)
    rich.print(other_tools.table(result) if isinstance(result, Listing) else tables.report(result))
    if file and isinstance(result, Report) and (graph := flame_graph.write_beside(file, result)):
        rich.print(tables.line(f"The flame graph is in {file.with_name(graph.name)}."))
    return result.exit_code
