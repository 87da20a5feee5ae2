"""What a comment says of slowdowns that reached the default branch, and of what became of them.

Each has a section, which starts with a hidden line that names its alerts.
"""

import re
from collections.abc import Sequence

from bot import words
from bot.history.wording import sentence
from bot.publish import wording
from bot.publish.acceptance import digest
from bot.publish.markdown import comment, marker, summary
from bot.publish.markdown.escaping import text
from bot.results.records import Alert, Shape, State
from bot.results.report import Report

SECTION_BYTES, MOST_ALERTS, MOST_NOTES = 12_000, 200, 3
SECTION = re.compile(r"^(?=<!-- alerts )", re.MULTILINE)


def title(culprit: Report, alerts: Sequence[Alert]) -> str:
    first = alerts[0]
    if first.shape is Shape.STEP:
        return f"{wording.headline(culprit)}, since {_commit(first.first_slow)} landed"
    how = "gradually over" if first.shape is Shape.GRADUAL else "somewhere in"
    commits = f"{_commit(first.first_slow)}..{_commit(first.last_slow)}"
    return f"{wording.headline(culprit)}, {how} the commits {commits}"


def add(
    earlier: str | None, beginning: str, culprit: Report, alerts: Sequence[Alert], run_url: str
) -> str:
    """Whatever the comment said before the merge gives way."""
    keys = [_key(alert) for alert in alerts[:MOST_ALERTS]]
    sections = _sections(earlier)
    if earlier and set(keys) <= {key for section in sections for key in _keys(section)}:
        return earlier
    notes = [] if alerts[0].shape is Shape.STEP else culprit.notes[:MOST_NOTES]
    extra = [*map(text, notes), *comment.remarks(culprit, None, run_url)]
    heading = f"🔴 {title(culprit, alerts)}"
    body = summary.render(culprit, SECTION_BYTES, heading, extra=extra)
    first_line = marker.write(beginning, marker.read(earlier))
    return _join(first_line, [f"<!-- alerts {' '.join(keys)} -->\n{body}", *sections])


def tells_of(body: str, alert: Alert) -> bool:
    return any(_key(alert) in _keys(section) for section in _sections(body))


def amend(body: str, updates: Sequence[Alert]) -> str:
    sections = [_amend(section, updates) for section in _sections(body)]
    return _join(body.partition("\n")[0], sections) if sections else body


def _amend(section: str, updates: Sequence[Alert]) -> str:
    hidden, heading, *lines = section.split("\n")
    keys = _keys(section)
    news = {found[1]: line for line in lines if (found := re.match(r"- .* <!-- (\w+) -->$", line))}
    rest = "\n".join(line for line in lines if line not in news.values()).strip()
    news |= {_key(alert): _news(alert) for alert in updates if _key(alert) in keys}
    if not news:
        return section
    if all(news.get(key, "").startswith("- ✅") for key in keys):
        heading = heading.replace("### 🔴", "### ✅ Fixed. Earlier:")
    return "\n".join([hidden, heading, *news.values(), "", rest])


def _news(alert: Alert) -> str:
    lead = "✅" if alert.state is State.FIXED else "🔴 It has grown:"
    return f"- {lead} {text(sentence(alert))} <!-- {_key(alert)} -->"


def _join(first_line: str, sections: list[str]) -> str:
    """The oldest sections go if there is no room."""
    body = "\n\n".join([first_line, *(section.strip() for section in sections)])
    if len(body) > comment.MOST_BYTES and sections[1:]:
        return _join(first_line, sections[:-1])
    return body[: comment.MOST_BYTES].strip()


def _sections(body: str | None) -> list[str]:
    return SECTION.split((body or "").replace("\r\n", "\n"))[1:]


def _keys(section: str) -> list[str]:
    return section.partition("\n")[0].split()[2:-1]


def _key(alert: Alert) -> str:
    return digest(f"{alert.origin} {alert.metric} {alert.first_slow}")


def _commit(commit: str) -> str:
    return words.name(words.label(commit))
