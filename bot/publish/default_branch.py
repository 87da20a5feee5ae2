"""Tell of slowdowns on the default branch, each once and where it came from."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from bot.errors import GitHubError, RefusedError
from bot.publish import acceptance
from bot.publish.alert_states import about, accept, forget, recorded
from bot.publish.github.comments import Thread
from bot.publish.github.events import Run
from bot.publish.github.repository import Pull, Repository
from bot.publish.markdown import alert_comment, marker
from bot.publish.pull_request import read_label
from bot.results.grouping import grouped
from bot.results.records import Alert, State
from bot.results.report import Report

Place = tuple[Thread, str]
"""Where a comment goes, and how it starts there."""


@dataclass
class PushPublisher:
    repository: Repository
    branch: str
    run: Run
    report: Report
    """Kept fit to store: what is accepted is marked, and what could not be told is left out."""
    address: str | None = None
    errors: list[GitHubError] = field(default_factory=list)

    def comment(self) -> None:
        if any(finding.has_wrong_outputs for finding in self.report.unaccepted):
            with self._forgetting_on_failure([]):
                self._accept_outputs()
        for culprit in list(self.report.culprits):
            for alerts in self._raised_by(culprit):
                with self._forgetting_on_failure(alerts):
                    self._tell(culprit, alerts)
        for commit, alerts in grouped((a.first_slow, a) for a in self.report.updates).items():
            with self._forgetting_on_failure(alerts):
                self._amend(commit, alerts)

    def _accept_outputs(self) -> None:
        """Wrong outputs raise no alert: they fail the commit that brought them."""
        if pull := self._merged_by(self.report.head):
            accepted = self.repository.api.persist(functools.partial(self._accepted, pull))
            marked = acceptance.apply(accepted, self.report).findings
            both = zip(marked, self.report.findings, strict=True)
            findings = [new if new.has_wrong_outputs else old for new, old in both]
            self.report = replace(self.report, findings=findings)

    def _raised_by(self, culprit: Report) -> list[list[Alert]]:
        """Grouped by the commits that they blame."""
        groups = defaultdict(list)
        for alert in recorded(self.report):
            is_new = alert.state is State.OPEN and alert.raised_at == self.report.head
            if is_new and alert.last_slow == culprit.head and about([alert], culprit.alerts):
                groups[alert.first_slow, alert.shape].append(alert)
        return list(groups.values())

    def _tell(self, culprit: Report, alerts: list[Alert]) -> None:
        culprit = replace(culprit, findings=about(alerts, culprit.findings))
        pull = self._merged_by(alerts[0].first_slow)
        if pull and alerts[0].first_slow != culprit.head and pull != self._merged_by(culprit.head):
            pull = None
        if pull:
            accepted = self.repository.api.persist(functools.partial(self._accepted, pull))
            culprit = acceptance.apply(accepted, culprit)
            covered = [alert for alert in alerts if not about([alert], culprit.alerts)]
            self.report = accept(self.report, covered)
        if not (alerts := [alert for alert in alerts if about([alert], culprit.alerts)]):
            return
        title = alert_comment.title(culprit, alerts).replace("`", "")
        on_pull, on_commit, issue = self._places(pull, alerts[0].first_slow, title)

        def write(thread: Thread, beginning: str) -> None:
            self.address = thread.keep_one(
                beginning,
                lambda bodies: alert_comment.add(
                    marker.newest(bodies), beginning, culprit, alerts, self.run.url
                ),
            )

        if on_pull and pull and not pull.locked:
            write(*on_pull)
            return
        try:
            write(*on_commit)
        except RefusedError:  # an organisation can forbid comments on commits
            write(*issue)

    def _amend(self, commit: str, alerts: list[Alert]) -> None:
        """A range may have been told on its first commit, though a pull request brought that."""
        untold = set(alerts)

        def revise(bodies: list[str]) -> str | None:
            body = marker.newest(bodies) or ""
            told = [alert for alert in alerts if alert_comment.tells_of(body, alert)]
            untold.difference_update(told)
            return alert_comment.amend(body, told) if told else None

        for thread, beginning in filter(None, self._places(self._merged_by(commit), commit)):
            sought = len(untold)
            try:
                self.address = thread.keep_one(beginning, revise) or self.address
            except RefusedError:  # a place that cannot even be read was never written to
                if len(untold) < sought:
                    raise
            if not untold:
                return

    def _places(
        self, pull: Pull | None, commit: str, title: str = ""
    ) -> tuple[Place | None, Place, Place]:
        beginning = marker.start(self.report.config, self.run.job)
        of_issue = marker.start(self.report.config, f"{self.run.job} {commit}")
        return (
            (self.repository.pull_comments(pull.number), beginning) if pull else None,
            (self.repository.commit_comments(commit), beginning),
            (self.repository.issues(title), of_issue),
        )

    def _merged_by(self, commit: str) -> Pull | None:
        return self.repository.api.persist(lambda: self.repository.merged_by(commit, self.branch))

    def _accepted(self, pull: Pull) -> acceptance.Sizes:
        """The job that measures pull requests may have another name than this one."""
        if not pull.labels:
            return {}
        posts = self.repository.pull_comments(pull.number).ours(marker.start(self.report.config))
        own = marker.start(self.report.config, self.run.job)
        accepted: acceptance.Sizes = {}
        for body in sorted(
            (post.body or "" for post in posts), key=lambda body: body.startswith(own)
        ):
            accepted |= read_label(self.repository, pull, marker.read(body))[1]
        return accepted

    @contextlib.contextmanager
    def _forgetting_on_failure(self, alerts: list[Alert]) -> Iterator[None]:
        """What is not stored is raised again by the next run."""
        try:
            yield
        except GitHubError as error:
            self.errors.append(error)
            self.report = forget(self.report, alerts)
