"""What Laggard asks of a repository on GitHub."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.publish.github.api import Api, OutageError
from bot.publish.github.comments import Issues, Thread, User

PULLS = "pull-requests: write"
LONGEST_DESCRIPTION, LONGEST_TITLE = 140, 256


@dataclass(frozen=True)
class Named:
    name: str


@dataclass(frozen=True)
class Tip:
    sha: str
    ref: str = ""


@dataclass(frozen=True)
class Pull:
    number: int
    head: Tip
    base: Tip
    state: str
    locked: bool = False
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    labels: list[Named] = field(default_factory=list)


@dataclass(frozen=True)
class IssueEvent:
    id: int
    event: str
    actor: User | None = None
    label: Named | None = None


@dataclass(frozen=True)
class GitCommit:
    parents: list[Tip]


@dataclass(frozen=True)
class Repository:
    """Reads are tried once, to be used within `api.persist`."""

    api: Api
    author: str

    @classmethod
    def of_workflow(cls, env: Mapping[str, str], token: str, author: str) -> "Repository":
        return cls(Api(env["GITHUB_API_URL"], env["GITHUB_REPOSITORY"], token), author)

    def pull(self, number: int) -> Pull:
        return self.api.get(f"pulls/{number}", Pull, PULLS)

    def pulls_from(self, owner: str, branch: str) -> list[Pull]:
        return self.api.pages("pulls", list[Pull], PULLS, head=f"{owner}:{branch}", state="open")

    def merged_by(self, commit: str, branch: str) -> Pull | None:
        """The pull request that brought a commit to the branch. Later ones may hold it too."""
        pulls = self.api.pages(f"commits/{commit}/pulls", list[Pull], PULLS)
        merged = [pull for pull in pulls if pull.merged_at and pull.base.ref == branch]
        return min(merged, key=lambda pull: pull.merged_at or "", default=None)

    def parents(self, commit: str) -> list[str]:
        found = self.api.get(f"git/commits/{commit}", GitCommit, "contents: read")
        return [parent.sha for parent in found.parents]

    def labelling(self, pull: Pull, label: str) -> IssueEvent | None:
        """The event that added the label, if the pull request has it."""
        if label not in (found.name.lower() for found in pull.labels):
            return None
        events = self.api.pages(f"issues/{pull.number}/events", list[IssueEvent], PULLS)
        changes = [event for event in events if event.label and event.label.name.lower() == label]
        last = max(changes, key=lambda event: event.id, default=None)
        if not last or last.event != "labeled":
            raise OutageError(f"GitHub does not yet say when {label} was added.")
        return last

    def set_status(self, commit: str, context: str, state: str, text: str, url: str) -> None:
        # Characters of four bytes are refused.
        description = "".join(char for char in text if ord(char) <= 0xFFFF)[:LONGEST_DESCRIPTION]
        fields = {"context": context, "state": state, "description": description, "target_url": url}
        self.api.persist(
            lambda: self.api.post(f"statuses/{commit}", object, "statuses: write", **fields)
        )

    def pull_comments(self, number: int) -> Thread:
        path = f"issues/{number}/comments"
        return Thread(self.api, self.author, path, "issues/comments/{0.id}", PULLS)

    def commit_comments(self, commit: str) -> Thread:
        path = f"commits/{commit}/comments"
        return Thread(self.api, self.author, path, "comments/{0.id}", "contents: write")

    def issues(self, title: str) -> Thread:
        title = title[:LONGEST_TITLE]
        return Issues(self.api, self.author, "issues", "issues/{0.number}", "issues: write", title)
