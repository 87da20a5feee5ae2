"""The two sides of a pull request or of an entry in the merge queue."""

from bot.flows.workspace import Workspace
from bot.github.events import Proposal
from bot.measure.checkouts import Commit

DEPTHS = (100, 10_000)


def sides(workspace: Workspace, proposal: Proposal) -> tuple[Commit, Commit]:
    head = workspace.commit(proposal.commit)
    return workspace.commit(_base(workspace, proposal)), head


def _base(workspace: Workspace, proposal: Proposal) -> str:
    repo = workspace.mirror.repo
    parents = repo.parents(proposal.commit)
    if parents[1:] == [proposal.pushed]:
        return parents[0]  # what GitHub merged into; the event's own base can be hours old
    if proposal.base in parents:
        return proposal.base
    workspace.mirror.require(proposal.base)
    for depth in DEPTHS:
        if found := repo.query("merge-base", proposal.base, proposal.commit):
            return found
        for commit in (proposal.base, proposal.commit):
            repo.fetch(commit, depth)
    return repo.run("merge-base", proposal.base, proposal.commit)
