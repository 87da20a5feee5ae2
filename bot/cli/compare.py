"""The command that compares two sides."""

import os
from pathlib import Path

import click

from bot.cli import shared
from bot.errors import UsageError


@click.command()
@click.argument("base", required=False)
@click.argument("head", required=False)
@shared.options
def compare(
    base: str | None,
    head: str | None,
    config: Path | None,
    only: tuple[str, ...],
    json: Path | None,
) -> None:
    """Compare two commits, or two model files.

    BASE defaults to the merge base with the default branch, and HEAD to the working tree.

    \b
      laggard compare main my-branch --only encoder
      laggard compare old.onnx new.onnx
    """
    with shared.workshop() as workshop:
        from bot.flows.compare import compare_files, compare_revisions
        from bot.flows.workspace import Workspace

        models = [
            side for side in (base, head) if side and side.lower().endswith((".onnx", ".ort"))
        ]
        if base and head and (len(models) == 2 or (os.path.isfile(base) and os.path.isfile(head))):
            report = compare_files(workshop, Path(base), Path(head), config, only)
        elif any(map(os.path.isfile, models)):
            raise UsageError("Give two model files or two commits, not one of each.")
        else:
            report = compare_revisions(Workspace(workshop, Path.cwd(), config, only), base, head)
    shared.finish(report, json)
