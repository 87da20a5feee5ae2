"""A report as the body of a comment or a job summary."""

import shlex
from collections.abc import Callable, Sequence

from bot import words
from bot.explain import cause_wording, output_wording
from bot.publish import wording
from bot.publish.markdown.escaping import cell, text
from bot.results.findings import Finding, LimitState, Verdict, worst_first, worst_of_each_case
from bot.results.metrics import METRICS
from bot.results.report import Report

COMMENT_BYTES = 55_000
SUMMARY_BYTES = 900_000
MOST_ROWS = 4096
MOST_EXPLAINED, MOST_CHANGED = 10, 5
LIGHTS = {Verdict.SLOWER: "🔴", Verdict.FAILED: "❌", Verdict.INCONCLUSIVE: "🟡"}
METHOD = (
    "Base and head took short turns on the same CPUs, in pairs of fresh processes. A suspect was "
    "measured again in new processes, and only that rerun is quoted. "
    "A change is that of the value, so a rate is worse when it is lower."
)


def title(report: Report) -> str:
    worst = next(iter(worst_of_each_case(report.findings)), None)
    light = worst and ("🔵" if worst.accepted else LIGHTS.get(worst.verdict))
    has_gaps = any(f.moved or f.is_skipped or f.verdict is Verdict.REMOVED for f in report.findings)
    return f"{light or ('🟡' if has_gaps else '🟢')} {wording.headline(report)}"


def render(
    report: Report,
    size: int,
    heading: str = "",
    pushed: str | None = None,
    extra: Sequence[str] = (),
) -> str:
    """At most `size` bytes: the worst rows stay. `extra` is Markdown that follows the causes."""
    rows = MOST_ROWS
    while len((body := _body(report, rows, heading, pushed, extra)).encode()) > size and rows:
        rows //= 2
    return body


def error(message: str) -> str:
    lines = "\n".join(f"    {words.printable(line)}" for line in message.splitlines())
    return f"### ❌ Laggard could not finish\n\n{lines}\n"


def _body(report: Report, rows: int, heading: str, pushed: str | None, extra: Sequence[str]) -> str:
    leading = [f for f in worst_first(wording.notable(report)) if _needs_attention(f)]
    everything = worst_first([finding for finding in report.findings if finding.gated])
    everything += [finding for finding in report.findings if not finding.gated]
    explained = cause_wording.explained(report)[: min(MOST_EXPLAINED, rows)]
    operators = [
        g for f in explained[: cause_wording.MOST_DETAILED] for g in cause_wording.grids(f)
    ]
    about = [wording.environment(report), *report.notes[:rows], METHOD]
    sections = [
        f"### {text(heading or title(report))}\n{text(wording.tally(report, pushed))}",
        _findings(leading, rows),
        "\n".join(f"- {text(line)}" for line in wording.other_trades(report)[:rows]),
        *(_cause(finding, several=len(explained) > 1) for finding in explained),
        _listed("Placement", [f for f in everything if f.moved], output_wording.moves, rows),
        _listed(
            "Outputs",
            [f for f in everything if f.outputs or f.signatures],
            output_wording.differences,
            rows,
        ),
        *extra,
        _next_step(report, can_accept=bool(pushed)),
        "\n".join(
            f"- {text(f'{wording.row_name(f)}: {f.note}')}" for f in leading[:rows] if f.note
        ),
        _folded(
            "Profile" if any(f.code for f in explained) else "Operators",
            "\n\n".join(map(_grid, operators)),
        ),
        _folded("All results", _findings(everything, rows)),
        _folded("Measurements", _measurements(report, rows)),
        _folded("Machine and method", "\n".join(f"- {text(line)}" for line in about)),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _needs_attention(finding: Finding) -> bool:
    over_limit = finding.limit_state is LimitState.ALREADY_BROKEN
    return over_limit or finding.is_trade or finding.verdict is not Verdict.UNCHANGED


def _findings(findings: Sequence[Finding], rows: int) -> str:
    shown = [_row(finding) for finding in findings[:rows]]
    return _table([*wording.COLUMNS, "Verdict"], "|---|--:|--:|--:|---|", shown, len(findings))


def _row(finding: Finding) -> list[str]:
    estimate, interval = wording.change(finding)
    estimate = f"**{estimate}**" if finding.is_alert and estimate else estimate
    verdict = wording.verdict(finding)
    if finding.verdict is Verdict.UNCHANGED and finding.note:
        verdict += ", identical and not measured"
    return [
        cell(wording.row_name(finding)),
        *wording.values(finding),
        f"{estimate} {interval}".strip(),
        verdict,
    ]


def _grid(grid: words.Grid, rows: int | None = None) -> str:
    rule = "|" + "---|" * grid.texts + "--:|" * (len(grid.header) - grid.texts)
    header, *shown = (list(map(cell, row)) for row in [grid.header, *grid.rows[:rows]])
    return _table(header, rule, shown, len(grid.rows))


def _table(header: list[str], rule: str, rows: list[list[str]], total: int) -> str:
    top, *body = (f"| {' | '.join(row)} |" for row in [header, *rows])
    lines = [top, rule, *body] if rows else []
    if total > len(rows):
        lines += ["", f"{total - len(rows):,} more are in the job's report file."]
    return "\n".join(lines)


def _cause(finding: Finding, several: bool) -> str:
    subject = f" for {text(words.name(finding.benchmark))}" if several else ""
    return f"**{cause_wording.label(finding)}{subject}:** {text(cause_wording.why(finding))}"


def _listed(
    topic: str, findings: list[Finding], describe: Callable[[Finding], str], rows: int
) -> str:
    lines = [
        f"**{topic} of {text(words.name(finding.benchmark))}:** {text(describe(finding))}"
        for finding in findings[: min(rows, MOST_CHANGED)]
    ]
    if more := len(findings) - len(lines):
        lines.append(f"{topic} changed in {more:,} more. See the job's report file.")
    return "\n\n".join(lines)


def _next_step(report: Report, can_accept: bool) -> str:
    if not report.unaccepted or not report.base:
        return ""
    # Whole hashes: a pull request's merge commit is in nobody's clone, and must be fetched.
    command = ["laggard", "compare", report.base, report.head]
    command += ["--only", report.case_name(worst_first(report.unaccepted)[0].benchmark)]
    command += [] if report.config == "laggard.toml" else ["--config", report.config]
    quoted = text("`" + shlex.join(command).replace("`", "?") + "`")
    accept = ", or accept it with the label `perf-accepted`" if can_accept else ""
    return f"**Next:** reproduce with {quoted}{accept}."


def _measurements(report: Report, rows: int) -> str:
    """Of the cases that had nothing to be compared with."""
    alone = {case.benchmark for case in report.evidence if case.alone}
    shown = [
        [words.name(m.benchmark), METRICS[m.metric].title, wording.value(m.value, m.metric, m.unit)]
        for m in report.measurements
        if m.benchmark in alone
    ]
    return _grid(words.Grid(["Benchmark", "Metric", "Value"], shown, texts=2), rows)


def _folded(summary: str, content: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>" if content else ""
