"""A cause in Python code as a clause, and the table behind it. Backticks mark names."""

from bot import units
from bot.results.code_cause import CodeCause, Line
from bot.results.explanation import Doubt
from bot.results.findings import Finding
from bot.words import Grid, name

MOST_OF_ITS_FUNCTION = 0.75


def clauses(finding: Finding) -> list[str]:
    lead = "in memory, " * (finding.metric == "peak_memory")
    return [lead + _clause(finding.code, finding)] if finding.code else []


def _clause(code: CodeCause, finding: Finding) -> str:
    if not (line := code.line):
        if code.doubt is Doubt.SCATTERED:
            return "no one function explains it"
        return "a profile of the Python code does not show it clearly"
    is_alone = line.share >= MOST_OF_ITS_FUNCTION * code.function_share
    share = line.share if is_alone else code.function_share
    size = amount(share * code.increase, finding)
    added = f"allocates {size} a call that is kept" if code.is_leak else f"adds {size}"
    added += f", about {round(share * 10) * 10}% of the increase"
    source = f" ({name(line.source)})" * bool(line.source)
    callee = None if finding.explanation else code.inside  # the operators say more
    inside = f", mostly inside {_where(callee)}" if callee else ""
    if is_alone:
        return f"{_where(line)}{source} {added}{inside}"
    part = f"its largest part, {line.share:.0%}, is at {_place(line)}{source}"
    return f"{name(line.function)} {added}; {part}{inside}"


def grid(finding: Finding) -> Grid:
    rows = [
        [name(line.function), _place(line), amount(line.change, finding), f"{line.share:.0%}"]
        for line in (finding.code.lines if finding.code else [])
    ]
    return Grid([f"Function in {name(finding.benchmark)}", "Line", "Added", "Share"], rows, texts=2)


def amount(value: float, finding: Finding) -> str:
    unit = units.BYTES if finding.metric == "peak_memory" else units.SECONDS
    return units.show(value, unit).replace("-", "−")


def _where(line: Line) -> str:
    return f"{name(line.function)} at {_place(line)}" if line.file else name(line.function)


def _place(line: Line) -> str:
    return name(f"{line.file}:{line.number}") if line.file else ""
