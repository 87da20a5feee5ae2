"""The commits of a range that are still to be recorded."""

from collections import defaultdict
from collections.abc import Iterator

from bot.compare.workspace import Workspace
from bot.errors import UsageError
from bot.history.record import data_branch
from bot.history.store import lineage
from bot.history.this_runner import ThisRunner


def unrecorded(workspace: Workspace, first: str, last: str) -> Iterator[str]:
    """The commits after `first` up to `last` that lack a result, oldest first."""
    folder = workspace.resources.scratch / "range"
    start, end = (workspace.resolve(each or "HEAD") for each in (first, last))
    line = lineage.first_parents(workspace.repo, folder, workspace.credentials, end, lineage.ALL)
    if start not in line:
        raise UsageError(f"{first} is not on the first-parent line of {last}. Write OLD..NEW.")
    line = line[: line.index(start)]
    (branch := data_branch(workspace)).fetch()
    runner, done = ThisRunner(workspace.cases), defaultdict[str, set[str]](set)
    for sheet in branch.read(line):
        if sheet.config == workspace.config_path:
            done[sheet.commit].update(runner.measured(sheet).values())
    return (commit for commit in reversed(line) if len(done[commit]) < len(workspace.cases))
