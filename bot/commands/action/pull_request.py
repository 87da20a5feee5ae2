"""Measure a pull request, an entry in the merge queue or a branch against its base."""

from bot.build.checkouts import Commit
from bot.compare import entry_points, gate
from bot.compare.workspace import Workspace
from bot.publish.github.events import PullRequest
from bot.results.report import Report

DEPTHS = (100, 10_000)
FETCHED = "refs/laggard/base"


def download(workspace: Workspace, pull: PullRequest) -> list[str]:
    """Says what could not be had."""
    base, head, _ = _prepare(workspace, pull)
    return entry_points.download(workspace, base, head)


def measure(workspace: Workspace, pull: PullRequest) -> Report:
    base, head, changes = _prepare(workspace, pull)
    return gate.told(entry_points.compare(workspace, base, head, workspace.cases), changes)


def _prepare(workspace: Workspace, pull: PullRequest) -> tuple[Commit, Commit, list[str]]:
    head = workspace.commit(pull.commit)
    base = workspace.commit(_base(workspace, pull))
    _use_config_of(workspace, head)
    entry_points.choose_cases(workspace, base, head)
    return base, head, gate.hold(workspace, base, head)


def _use_config_of(workspace: Workspace, head: Commit) -> None:
    """The checkout may be of the pushed commit, which lacks what the base has gained since."""
    checked_out = workspace.repo.find_commit("HEAD")
    if checked_out in (None, head.label) or not (merged := workspace.config_at(head)):
        return
    if workspace.config == workspace.config_at(workspace.commit(str(checked_out))):
        workspace.config = merged


def _base(workspace: Workspace, pull: PullRequest) -> str:
    repo = workspace.mirror.repo
    parents = repo.parents(pull.commit)
    if parents[1:] == [pull.pushed]:
        return parents[0]  # what GitHub merged into; the event's own base can be hours old
    base = pull.base
    if base.startswith("refs/"):
        if not repo.find_commit(FETCHED):  # kept for the step that has no token
            repo.fetch(f"+{base}:{FETCHED}")
        base = repo.run("rev-parse", FETCHED)
    if base in parents:
        return base
    workspace.mirror.require(base)
    for depth in DEPTHS:
        if found := repo.query("merge-base", base, pull.commit):
            return found
        for commit in (base, pull.commit):
            repo.fetch(commit, depth)
    return repo.run("merge-base", base, pull.commit)
