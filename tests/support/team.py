"""A team's repository on the loopback GitHub, and the events that their work causes."""

from dataclasses import dataclass

from support.action import RUN_IDS
from support.github import LOGIN
from support.project import Project


@dataclass
class Event:
    name: str
    commit: str
    ref: str
    payload: dict
    is_bare: bool = False
    """Whether its job checks nothing out."""


class Team:
    def __init__(self, folder, github):
        self.folder, self.github = folder, github
        self.project = Project.create(folder / "desk")
        self.remote = self.project.add_remote(github.root / "o/r")

    def push(self, files=None):
        if self.project.git("branch", "-l", "main"):
            self.project.git("checkout", "main")
        commit = self.project.commit(files)
        self.project.git("push", "origin", "main")
        return Event("push", commit, "refs/heads/main", {"repository": {"default_branch": "main"}})

    def pull_request(self, number, files, origin="o/r"):
        """Like GitHub, makes a test merge, and reports a base that may be stale."""
        git, branch = self.project.git, f"pull-{number}"
        git("checkout", *([branch] if git("branch", "-l", branch) else ["-b", branch, "main"]))
        pushed = self.project.commit(files)
        base = git("merge-base", "main", branch)
        git("checkout", "--detach", "main")
        git("merge", "--no-ff", "-m", "test merge", branch)
        git("push", "-f", "origin", f"HEAD:refs/pull/{number}/merge")
        self.github.open_pull(number, pushed, owner=origin.partition("/")[0])
        self.github.parents[git("rev-parse", "HEAD")] = git("rev-parse", "HEAD^@").split()
        head = {"sha": pushed, "repo": {"full_name": origin}}
        payload = {"number": number, "base": {"sha": base}, "head": head}
        ref = f"refs/pull/{number}/merge"
        event = {"action": "synchronize", "pull_request": payload}
        return Event("pull_request", git("rev-parse", "HEAD"), ref, event)

    def finished(self, event):
        """The workflow_run event that follows a pull request's run."""
        pull = event.payload["pull_request"]
        owner = {"login": pull["head"]["repo"]["full_name"].partition("/")[0]}
        run = {"id": next(RUN_IDS), "run_attempt": 1, "event": "pull_request"}
        run |= {"head_sha": pull["head"]["sha"], "head_branch": f"pull-{pull['number']}"}
        payload = {"workflow_run": run | {"head_repository": {"owner": owner}}}
        return Event("workflow_run", "0" * 40, "refs/heads/main", payload, is_bare=True)

    def check_out(self, event, path):
        """As actions/checkout does with persist-credentials: false."""
        clone = Project.create(path)
        clone.git("remote", "add", "origin", f"{self.github.url}/o/r")
        clone.git("-c", f"http.extraheader={LOGIN}", "fetch", "--depth=1", "origin", event.commit)
        clone.git("checkout", "--detach", event.commit)
        return clone
