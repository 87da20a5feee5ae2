"""Writes a stored case as the file that workers load, and checks its expected outputs."""

import functools
import tempfile
from pathlib import Path
from typing import Any

from bot.build.target import Target
from bot.config import Case
from bot.config.quality import replaces_stored_check
from bot.errors import BenchmarkError
from bot.process.worker import Worker
from bot.worker import value_file
from bot.workloads.shared_context import Context
from bot.workloads.stored import expected_outputs, matching


@functools.cache
def for_function(stored: Path, scratch: Path) -> str:
    return _saved(matching.for_function(stored).feed, scratch)


def for_model(
    target: Target, worker: Worker, job: dict[str, Any], context: Context, checks: bool
) -> str:
    """`worker` is one that is not timed, as this would add to one side's peak memory."""
    case, signature = target.case, worker.ask("open", job=job)
    assert case.stored
    with target.blamed():
        stored = matching.for_model(case.stored, **signature)
        if checks and stored.unchecked:
            raise BenchmarkError(
                f"{case.stored.name} expects {', '.join(stored.unchecked)}, which the model "
                f"has no output for. Remove it, or name it {', '.join(signature['outputs'])}."
            )
    if checks and stored.unused:
        context.notes.append(
            f"{case.own.name} has no input or output for the stored "
            f"{', '.join(stored.unused)}, which had no effect."
        )
    file = _saved(stored.feed, context.scratch)
    if not (checks and stored.expected):
        return file
    worker.ask("replay", feed=file, outputs=(result := str(context.scratch / "outputs")))
    outputs = value_file.load(result)
    with target.blamed():
        for name, expected in stored.expected.items():
            if name in _scored(case, stored.expected):
                continue
            kind = signature["outputs"][name]
            allowed = expected_outputs.Tolerance(case.benchmark.tolerance, kind)
            if difference := expected_outputs.difference(outputs[name], expected, allowed):
                raise BenchmarkError(
                    f"The output {name!r} is not the one in {case.stored.name}: {difference}. "
                    "If the change is meant, store the new outputs, or raise `tolerance`."
                )
    return file


def _scored(case: Case, expected: dict[str, Any]) -> list[str]:
    """The outputs that `quality` judges, in place of the usual tolerance."""
    settings = case.benchmark.quality
    if replaces_stored_check(settings) and case.benchmark.tolerance is None:
        return settings.outputs(expected)
    return []


def _saved(feed: dict[str, Any], scratch: Path) -> str:
    with tempfile.NamedTemporaryFile(dir=scratch, prefix="feed-", delete=False) as file:
        value_file.save(file.name, feed)
    return file.name
