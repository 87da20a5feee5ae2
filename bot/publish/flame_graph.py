"""The differential flame graphs of a report, as one SVG file without scripts."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from bot.explain.code.wording import amount
from bot.publish import wording
from bot.results.code_cause import Flame
from bot.results.findings import Finding, worst_first
from bot.results.report import Report
from bot.words import printable

SUFFIX = ".flame.svg"
WIDTH, ROW, MARGIN, LETTER = 1200, 18, 10, 7.3
LEGEND = "Callers are on top. Width is the head's cost. Red grew, and blue shrank. Point at a box."


def write_beside(file: Path, report: Report) -> Path | None:
    """`file` has the report. The graph of an earlier one there would mislead, and is removed."""
    if not (file := file.resolve()).is_file():
        return None
    graph = file.with_suffix(SUFFIX)
    if not (findings := [f for f in worst_first(report.findings) if f.code and f.code.flames]):
        graph.unlink(missing_ok=True)
        return None
    graph.write_bytes(draw(findings))
    return graph


def draw(findings: list[Finding]) -> bytes:
    style = "font: 12px monospace; background: white"
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", style=style)
    _text(svg, MARGIN, 0, LEGEND)
    row = 2
    for finding in findings:
        _text(svg, MARGIN, row, wording.row_name(finding).replace("`", "")).set(
            "font-weight", "bold"
        )
        row = _graph(svg, row + 1, finding) + 2
    svg.set("viewBox", f"0 0 {WIDTH + 2 * MARGIN} {row * ROW}")
    return bytes(tostring(svg, encoding="utf-8"))


def _graph(svg: Element, top: int, finding: Finding) -> int:
    """Gives its last row."""
    flames = finding.code.flames if finding.code else []
    total = sum(flame.head for flame in flames if not flame.depth) or 1.0
    lefts = {0: float(MARGIN)}
    for flame in flames:
        left, width = lefts.get(flame.depth, MARGIN), WIDTH * min(max(flame.head / total, 0), 1)
        lefts |= {flame.depth: left + width, flame.depth + 1: left}
        box, row = SubElement(svg, "g"), top + flame.depth
        change = "+" * (flame.change >= 0) + amount(flame.change, finding)
        tip = f"{flame.label}: {amount(flame.head, finding)}, {change}"
        SubElement(box, "title").text = printable(tip)
        place = {"x": f"{left:.1f}", "y": str(row * ROW), "width": f"{width:.1f}"}
        SubElement(box, "rect", place, height=str(ROW), fill=_colour(flame), stroke="white")
        _text(box, left + 3, row, flame.label[: max(int(width / LETTER) - 1, 0)])
    return top + max(flame.depth for flame in flames)


def _colour(flame: Flame) -> str:
    """The deeper, the more of the box is new."""
    part = min(abs(flame.change) / flame.head, 1.0) ** 0.5 if flame.head > 0 else 0.0
    pale = f"{round(228 - 130 * part):02x}" * 2
    return f"#ff{pale}" if flame.change > 0 else f"#{pale}ff" if flame.change else "#e4e4e4"


def _text(parent: Element, left: float, row: int, content: str) -> Element:
    text = SubElement(parent, "text", x=f"{left:.1f}", y=str(row * ROW + 13))
    text.text = printable(content)
    return text
