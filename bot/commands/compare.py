"""Compares two commits, two model files or two profiles."""

import os
import sys
from pathlib import Path

from bot.commands import output
from bot.commands.measuring import progress_bar
from bot.compare.entry_points import compare_files, compare_revisions
from bot.compare.profiles import compare_profiles
from bot.compare.workspace import Workspace
from bot.errors import UsageError
from bot.process.scratch_and_launchers import Resources
from bot.results.matrix import Job


def main(
    resources: Resources,
    base: str | None,
    head: str | None,
    config: Path | None,
    only: tuple[str, ...],
    json: Path | None,
    **job_options: str,
) -> None:
    job = Job.parse(**job_options)
    sides = [side for side in (base, head) if side]
    models = [side for side in sides if side.lower().endswith((".onnx", ".ort"))]
    files = [side for side in sides if os.path.isfile(side)]
    may_be_profiles = set(files) - set(models)
    if base and head and may_be_profiles:
        report = compare_profiles(Path(base), Path(head), config, only)
        if report:
            output.show(report, json)
            return  # profiles that were recorded apart settle nothing, so they fail no check
    with progress_bar(resources) as resources:
        if base and head and sides in (models, files):
            report = compare_files(resources, Path(base), Path(head), config, only, job)
        elif set(models) & set(files):
            raise UsageError("Give two model files or two commits, not one of each.")
        else:
            workspace = Workspace(resources, Path.cwd(), config, only, job=job, is_proposal=True)
            report = compare_revisions(workspace, base, head)
    sys.exit(output.show(report, json))
