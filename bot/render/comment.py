"""The one comment of a pull request, and how it changes from push to push."""

import hashlib
import re

from bot.model.findings import Verdict, worst_of_each_case
from bot.model.report import Report
from bot.render import markdown, words

MOST_TRACKED = 500
UNSETTLED = (Verdict.INCONCLUSIVE, Verdict.FAILED, Verdict.REMOVED)


def marker(report: Report, job: str) -> str:
    """How the comment starts. Each config has its own, as has each job that names itself."""
    return f"<!-- laggard {_key(report.config + job)}"


def compose(
    report: Report, earlier: str | None, job: str = "", pushed: str | None = None
) -> str | None:
    """None where there is nothing to say. The marker lists the benchmarks with an open alert."""
    if earlier is None and not report.alerts:
        return None
    listed = re.match(r"<!-- laggard \w+ at:(\w+) open:([\w,]+)", earlier or "")
    were_open = set(listed[2].split(",")) if listed else set()
    if listed and listed[1] == _key(report.head) and not report.alerts:
        return earlier  # the same commit, perhaps on another runner: nothing has been fixed
    unsettled = [
        finding
        for finding in worst_of_each_case(report.findings)
        if finding.verdict in UNSETTLED and _key(finding.benchmark) in were_open
    ]
    if report.alerts:
        heading = ""
    elif unsettled:
        state = (
            f"{words.name(unsettled[0].benchmark)} was slower, and is now {unsettled[0].verdict}"
        )
        heading = f"🟡 Not resolved: {state}"
    elif report.with_verdict(Verdict.FAILED):
        heading = f"❌ The slowdown is gone, but {words.headline(report)}"
    else:
        heading = "✅ Resolved: the slowdown is gone"
    now_open = list(dict.fromkeys(_key(finding.benchmark) for finding in report.alerts + unsettled))
    body = markdown.render(report, markdown.COMMENT_BYTES, heading, pushed)
    at = _key(report.head if report.alerts else "")
    return f"{marker(report, job)} at:{at} open:{','.join(now_open[:MOST_TRACKED])} -->\n{body}"


def _key(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:10]
