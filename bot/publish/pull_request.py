"""From a pull request's report to its comment and its status. Runs none of the user's code."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from bot import config
from bot.errors import GitHubError, RefusedError
from bot.formats import report_file
from bot.publish import acceptance, wording
from bot.publish.github.events import PullRequest, Run
from bot.publish.github.repository import IssueEvent, Pull, Repository
from bot.publish.markdown import comment, marker
from bot.results.report import Report

CANNOT_COMMENT = (
    "This run's token cannot comment, so the result is in the job summary. To get a comment, "
    "upload the report and publish it on workflow_run, as Laggard's example for forks does."
)


def load(path: Path) -> Report:
    """A file or a folder. One shard alone is merged too, which shows that others are missing."""
    if path.is_file() and not (report := report_file.load(path)).job.is_part:
        return report
    from bot.merge.files import merge_reports  # a job that is no shard need not wait for this

    return merge_reports([path])


@dataclass
class PullPublisher:
    """Whatever fails, `report` stays, with what the label is known to cover marked as accepted."""

    repository: Repository
    target: PullRequest
    run: Run
    report: Report
    labelled_by: str | None = None
    address: str | None = None
    errors: list[GitHubError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _is_overruled: bool = False
    _written: str | None = None
    _replaced: str | None = None

    def comment(self) -> None:
        number = self.target.number
        if number is None or (self.target.queued and not self.report.unaccepted):
            return
        try:
            self.address = self.repository.pull_comments(number).keep_one(
                marker.start(self.report.config, self.run.job),
                lambda bodies: self._revise(number, marker.newest(bodies[::-1])),
                # Only an earlier run, or a job that saw no slowdown, can overwrite it wrongly.
                has_rivals=bool(self.report.unaccepted) or not self.run.is_first,
            )
        except GitHubError as error:
            if isinstance(error, RefusedError) and self.target.read_only:
                self.warnings.append(CANNOT_COMMENT)
            else:
                self.errors.append(error)

    def set_status(self, fails_on_slowdown: bool) -> None:
        if self._is_overruled or not (self.target.number or self.target.queued):
            return
        own_config = "" if self.report.config == config.DEFAULT_NAME else self.report.config
        context = " / ".join(filter(None, ["laggard", own_config, self.run.job]))
        # Where a sure slowdown passes, so does one that is only in doubt.
        code = self.report.exit_code if fails_on_slowdown or self.report.has_failed else 0
        state, text = {0: "success", 1: "failure"}.get(code, "error"), wording.headline(self.report)
        try:
            self.repository.set_status(
                self.target.pushed, context, state, text.replace("`", ""), self.run.url
            )
        except RefusedError as error:  # the job's own result is a check too
            self.warnings += [] if self.target.read_only else [f"No commit status. {error}"]
        except GitHubError as error:
            self.errors.append(error)

    def _revise(self, number: int, earlier: str | None) -> str | None:
        if earlier is None and not comment.is_worth_posting(self.report):
            return None
        if earlier is not None and earlier == self._written:
            return earlier
        before, pull = marker.read(earlier), self.repository.pull(number)
        label, accepted = read_label(self.repository, pull, before)
        self.report = acceptance.apply(accepted, self.report)
        self.labelled_by = (label.actor.login if label.actor else "ghost") if label else None
        if self.target.queued:
            return None
        if label is None:  # what it covered is open again
            before = replace(before, open=before.accepted | before.open)
        now = marker.State(
            self.run.order,
            acceptance.digest(self.report.head),
            label.id if label else 0,
            accepted,
            comment.still_open(self.report, before.open),
        )
        # Jobs of one run may share a comment. One that saw no slowdown has fixed none, and where
        # both saw one they must not overwrite each other for ever.
        is_sibling = (before.run, before.head, before.label) == (now.run, now.head, now.label)
        is_milder = bool(before.open and not self.report.unaccepted)
        was_overwritten = self._written and earlier != self._replaced
        gives_way = was_overwritten and bool(before.open) == bool(now.open)
        self._is_overruled = before.run > now.run or (is_sibling and is_milder)
        is_outdated = pull.state != "open" or pull.head.sha != self.target.pushed
        if self._is_overruled or is_outdated or (is_sibling and gives_way):
            return earlier
        first_line = marker.write(marker.start(self.report.config, self.run.job), now)
        remarks = comment.remarks(self.report, self.labelled_by, self.run.url)
        self._replaced = earlier
        self._written = comment.compose(
            self.report, first_line, before, self.target.pushed, remarks
        )
        return self._written


def read_label(
    repository: Repository, pull: Pull, state: marker.State
) -> tuple[IssueEvent | None, acceptance.Sizes]:
    """Each run looks for the label before it edits, so a new label meets the sizes that it saw."""
    label = repository.labelling(pull, acceptance.LABEL)
    if label is None:
        return None, {}
    return label, state.accepted | ({} if label.id == state.label else state.open)
