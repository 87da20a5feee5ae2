"""Turn a report into comments. Runs none of the user's code."""

from bot.github.comments import Comments
from bot.model.report import Report
from bot.render import comment


def comment_on_pull_request(
    comments: Comments, number: int, report: Report, job: str, pushed: str | None = None
) -> str | None:
    """The comment's address, if there is one."""
    existing = comments.find(number, comment.marker(report, job))
    body = comment.compose(report, existing.body if existing else None, job, pushed)
    return comments.write(number, existing, body) if body else None


def comment_on_culprits(comments: Comments, report: Report, job: str) -> str | None:
    address = None
    for culprit in report.culprits:
        if number := comments.merged_by(culprit.head):
            address = comment_on_pull_request(comments, number, culprit, job)
    return address
