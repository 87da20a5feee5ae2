"""The one comment of a pull request, and how it changes from push to push."""

from collections.abc import Sequence

from bot import words
from bot.publish import acceptance, wording
from bot.publish.markdown import marker, summary
from bot.publish.markdown.escaping import text
from bot.results import changes
from bot.results.findings import Finding, Verdict, worst_of_each_case
from bot.results.metrics import METRICS
from bot.results.report import Report

MOST_BYTES = 63_000
UNSETTLED = (Verdict.INCONCLUSIVE, Verdict.FAILED, Verdict.REMOVED)
MOST_TRENDS, MOST_GATE_CHANGES, LONGEST_TREND = 10, 20, 40
BARS = "▁▂▃▄▅▆▇█"


def is_worth_posting(report: Report) -> bool:
    return bool(report.gate_changes or any(f.is_worth_a_comment for f in report.findings))


def still_open(report: Report, before: acceptance.Sizes) -> acceptance.Sizes:
    """The report's alerts, and earlier ones that it does not settle."""
    unsettled = {
        acceptance.digest(f.benchmark)
        for f in report.findings
        if f.is_skipped or (f.gated and f.verdict in UNSETTLED and not f.is_acceptable)
    }
    now = acceptance.sizes(report.unaccepted)
    return now | {
        key: size
        for key, size in before.items()
        if key not in now and (report.missing or acceptance.benchmark_digest(key) in unsettled)
    }


def compose(
    report: Report, first_line: str, before: marker.State, pushed: str, extra: Sequence[str]
) -> str:
    room = min(summary.COMMENT_BYTES, MOST_BYTES - len(first_line))
    body = summary.render(report, room, _heading(report, before), pushed, extra)
    # At the end of a line, since text that lost its closing backtick would be markup.
    return f"{first_line}\n{body}"[:MOST_BYTES].rpartition("\n")[0].strip()


def remarks(report: Report, labelled_by: str | None, run_url: str) -> list[str]:
    """What a comment and a summary add to the findings."""
    link = f"[The run]({run_url}) has the log and the job summary." if run_url else ""
    return [_gate(report.gate_changes), _label(report, labelled_by), _trends(report), link]


def _heading(report: Report, before: marker.State) -> str:
    if report.unaccepted:
        return ""
    were_open = set(map(acceptance.benchmark_digest, before.open))
    skipped = [finding for finding in report.findings if finding.is_skipped]
    for finding in worst_of_each_case(report.findings) + skipped:
        is_unsettled = finding.verdict in UNSETTLED and not finding.accepted
        if is_unsettled and acceptance.digest(finding.benchmark) in were_open:
            subject = words.name(finding.benchmark)
            was = "worse" if finding.is_about_outputs else "slower"
            return f"🟡 Not resolved: {subject} was {was}, and is now {finding.verdict}"
    if were_open and report.missing:
        return f"🟡 Not resolved: the report of {words.name(report.missing[0])} is missing"
    if report.with_verdict(Verdict.FAILED):
        return f"❌ The slowdown is gone, but {wording.headline(report)}" if were_open else ""
    if report.exit_code:
        return ""
    if report.gate_changes:
        return "🟡 This pull request changes what the benchmarks check"
    if is_worth_posting(report) or any(finding.accepted for finding in report.findings):
        return ""
    return f"✅ Resolved: {'the slowdown is gone' if were_open else 'nothing needs attention'}"


def _gate(edits: list[str]) -> str:
    lines = [f"- {text(edit[:300])}" for edit in edits[:MOST_GATE_CHANGES]]
    if hidden := len(edits[MOST_GATE_CHANGES:]):
        lines.append(f"- and {hidden:,} more")
    lead = "**This changes the gate.** The base's thresholds and limits still hold here."
    return "\n".join([lead, "", *lines]) if lines else ""


def _label(report: Report, login: str | None) -> str:
    if login is None:
        return ""
    added = text(f"{words.name(login)} added `{acceptance.LABEL}`")
    if report.unaccepted:
        return (
            f"**Not accepted:** {added} before this was reported at this size. "
            "To accept it, remove the label and add it again."
        )
    accepted = [finding for finding in report.findings if finding.accepted]
    what = "change" if any(finding.is_about_outputs for finding in accepted) else "slowdown"
    return f"**Accepted:** {added}. A larger {what} will alert again." if accepted else ""


def _trends(report: Report) -> str:
    flagged = worst_of_each_case([finding for finding in report.findings if finding.is_slowdown])
    lines = [
        f"- {text(words.name(finding.benchmark))} {_trend(course, finding)}"
        for finding in flagged[:MOST_TRENDS]
        if len(course := report.trends.get(finding.benchmark, [])[-LONGEST_TREND:]) > 1
    ]
    return "\n".join(["**Lately on the default branch:**", "", *lines]) if lines else ""


def _trend(course: list[float], finding: Finding) -> str:
    """Noise stays low: the bars span at least twice the threshold."""
    moves = [changes.of_value(change, finding.metric) for change in course]
    low, high = min(moves), max(moves)
    span = max(high - low, 2 * (finding.threshold or 0.0)) or 1.0
    bars = "".join(BARS[round((move - low) / span * (len(BARS) - 1))] for move in moves)
    total = (1 + course[-1]) / (1 + course[0]) - 1
    is_rate = METRICS[finding.metric].higher_is_better
    size = changes.size(total, finding.metric) if is_rate else f"{words.signed(total)}%"
    return f"`{bars}` {size} over {len(course)} commits"
