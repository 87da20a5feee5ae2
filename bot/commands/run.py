"""Measures the working tree alone."""

import sys
from pathlib import Path

import rich

from bot.commands import output
from bot.compare.commits import run
from bot.compare.workspace import Workspace
from bot.process.resources import Resources
from bot.publish.terminal import sweeps
from bot.results.matrix import Job


def main(
    resources: Resources,
    config: Path | None,
    only: tuple[str, ...],
    json: Path | None,
    csv: Path | None,
    **job_options: str,
) -> None:
    with output.progress_bar(resources) as resources:
        workspace = Workspace(resources, Path.cwd(), config, only, job=Job.parse(**job_options))
        report = run(workspace, workspace.working_tree(), with_references=True)
    results = sweeps.results(workspace.cases, report)
    if csv:
        csv.write_text(sweeps.as_csv(results), encoding="utf-8", newline="")
    output.show(report, json)
    for table in sweeps.tables(results):
        rich.print(table)
    sys.exit(report.exit_code)
