"""Measures the working tree alone."""

import sys
from pathlib import Path
from typing import Any

import rich

from bot.commands import output
from bot.commands.measuring import open_workspace
from bot.compare.entry_points import run
from bot.publish.terminal import sweeps


def main(json: Path | None, csv: Path | None, **options: Any) -> None:
    with open_workspace(**options) as workspace:
        report = run(workspace, workspace.working_tree(), with_references=True)
    results = sweeps.results(workspace.cases, report)
    if csv:
        csv.write_text(sweeps.as_csv(results), encoding="utf-8", newline="")
    output.show(report, json)
    for table in sweeps.tables(results):
        rich.print(table)
    sys.exit(report.exit_code)
