"""The command that compares two sides."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.commands import options, output
from bot.commands.progress_bar import open_with_progress
from bot.errors import UsageError

if TYPE_CHECKING:
    from bot.results.matrix import Job
    from bot.results.report import Report


@click.command()
@click.argument("base", required=False)
@click.argument("head", required=False)
@options.common
@options.of_job
def compare(
    base: str | None,
    head: str | None,
    config: Path | None,
    only: tuple[str, ...],
    json: Path | None,
    job: "Job",
) -> None:
    """Compare two commits, two model files or two profiles.

    BASE defaults to the merge base with the default branch, and HEAD to the working tree.

    \b
      laggard compare main my-branch --only encoder
      laggard compare old.onnx new.onnx
      laggard compare old-profile.json new-profile.json
    """
    if base and head and (report := _of_profiles(base, head, config, only)):
        output.finish(report, json)
    with open_with_progress() as resources:
        from bot.compare.commits import compare_files, compare_revisions
        from bot.compare.workspace import Workspace

        models = [side for side in (base, head) if side and _is_model(side)]
        if base and head and (len(models) == 2 or (os.path.isfile(base) and os.path.isfile(head))):
            report = compare_files(resources, Path(base), Path(head), config, only, job)
        elif any(map(os.path.isfile, models)):
            raise UsageError("Give two model files or two commits, not one of each.")
        else:
            workspace = Workspace(resources, Path.cwd(), config, only, job=job)
            report = compare_revisions(workspace, base, head)
    output.finish(report, json)


def _is_model(side: str) -> bool:
    return side.lower().endswith((".onnx", ".ort"))


def _of_profiles(
    base: str, head: str, config: Path | None, only: tuple[str, ...]
) -> "Report | None":
    if not any(os.path.isfile(side) and not _is_model(side) for side in (base, head)):
        return None
    from bot.compare.profiles import compare_profiles

    return compare_profiles(Path(base), Path(head), config, only)
