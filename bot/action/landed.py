"""A commit of the default branch, in two rounds: a fetch has the token, a measurement has not.

Each round starts with an empty scratch folder, so only the report passes from one to the next.
"""

from bot.flows import record
from bot.flows.workspace import Workspace
from bot.model.history import State
from bot.model.report import Report


def fetch(workspace: Workspace, commit: str) -> list[str]:
    """Says what could not be had."""
    branch = record.data_branch(workspace)
    branch.fetch()
    return record.Recording(workspace, commit, branch).download()


def measure(workspace: Workspace, commit: str) -> Report:
    return record.Recording(workspace, commit, record.data_branch(workspace)).measure()


def has_suspects(report: Report) -> bool:
    """Whether the second round is needed."""
    return bool(report.record and any(a.state is State.SUSPECT for a in report.record.alerts))


def fetch_suspects(workspace: Workspace, report: Report) -> list[str]:
    return fetch(workspace, report.head)


def confirm(workspace: Workspace, report: Report) -> Report:
    return measure(workspace, report.head)
