"""A commit of the default branch, in two rounds: a fetch has the token, a measurement has not.

Each round starts with an empty scratch folder, so only the report passes from one to the next.
"""

from bot.compare.workspace import Workspace
from bot.history import confirm as confirming
from bot.history import record
from bot.history.ancestors import Past
from bot.results.report import Report


def fetch(workspace: Workspace, commit: str) -> list[str]:
    """Says what could not be had."""
    record.data_branch(workspace).fetch()
    return record.download(workspace, _past(workspace, commit))


def measure(workspace: Workspace, commit: str) -> Report:
    return record.screen(workspace, _past(workspace, commit), workspace.cases)


def has_suspects(report: Report) -> bool:
    """Whether the second round is needed."""
    return bool(confirming.suspects(report))


def fetch_suspects(workspace: Workspace, report: Report) -> list[str]:
    record.data_branch(workspace).fetch()
    return confirming.download(workspace, _past(workspace, report.head), report)


def confirm(workspace: Workspace, report: Report) -> Report:
    return confirming.confirm(workspace, _past(workspace, report.head), report, workspace.cases)


def _past(workspace: Workspace, commit: str) -> Past:
    return Past(workspace, commit, record.data_branch(workspace))
