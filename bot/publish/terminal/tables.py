"""Results as tables for a terminal."""

import json
from collections import defaultdict

from rich import box
from rich.console import Group, OverflowMethod, RenderableType
from rich.table import Table
from rich.text import Text

from bot import words
from bot.explain import cause_wording, output_wording
from bot.publish import wording
from bot.results import changes
from bot.results.findings import Finding, Verdict, worst_first
from bot.results.grouping import grouped
from bot.results.metrics import METRICS, OF_HARNESSES, PHASES, QUALITY
from bot.results.report import Report
from bot.stats.calibration import Calibration
from bot.words import Grid

COLOURS = {
    Verdict.SLOWER: "red",
    Verdict.FAILED: "red",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.FASTER: "green",
}
MOST_ROWS = 200
RUN_COLUMNS = (
    *("latency", "mean", "p95", *PHASES, "load_time", "first_run", "peak_memory"),
    *(QUALITY, *OF_HARNESSES),
)


def report(result: Report) -> RenderableType:
    parts: list[RenderableType] = []
    if result.findings:
        parts += [line(wording.headline(result), "bold"), line(wording.tally(result))]
        findings = worst_first(wording.notable(result))
        parts.append(_findings(findings[:MOST_ROWS]))
        if findings[MOST_ROWS:]:
            parts.append(line(f"These are the worst. --json has all {len(findings):,} rows."))
        parts += map(line, wording.other_trades(result)[:MOST_ROWS])
    if measured := _measured_alone(result):
        parts.append(measured)
    explained = cause_wording.explained(result)[:MOST_ROWS]
    parts += [
        line(f"{cause_wording.label(f)} for {f.benchmark}: {cause_wording.why(f)}")
        for f in explained
    ]
    parts += [
        line(f"{finding.benchmark}: {sentences}")
        for describe in (output_wording.moves, output_wording.differences)
        for finding in result.findings
        if (sentences := describe(finding))
    ]
    parts += _notes(wording.notable(result), result.notes)
    parts += [
        drawn(each)
        for f in explained[: cause_wording.MOST_DETAILED]
        for each in cause_wording.grids(f)
    ]
    return Group(*parts)


def calibration(result: Calibration) -> RenderableType:
    header, rows = ["Benchmark", "Noise of a pair", "Smallest detectable", "Threshold"], []
    for noise in result.noise:
        figures = [f"{words.percent(noise.spread)}%", changes.size(noise.detectable, noise.metric)]
        name = f"{noise.benchmark} {METRICS[noise.metric].title}"
        threshold = f"{noise.threshold * 100:g}%"
        if METRICS[noise.metric].higher_is_better:
            threshold += f" ({wording.threshold(noise.threshold, noise.metric)})"
        rows.append([name, *figures, threshold])
    return Group(drawn(Grid(header, rows), "ellipsis"), *_notes(result.failures, result.notes))


def thresholds_as_toml(result: Calibration) -> str:
    lines = []
    for name, thresholds in result.thresholds.items():
        written = {metric: f"{v * 100:g}%" if v else "off" for metric, v in thresholds.items()}
        entries = ", ".join(f'{metric} = "{value}"' for metric, value in written.items())
        lines += [
            f"# In the [[benchmark]] named {json.dumps(name)}, replacing any thresholds:",
            f"thresholds = {{ {entries} }}",
        ]
    return "\n".join(lines)


def _findings(findings: list[Finding]) -> Table:
    table = drawn(Grid(wording.COLUMNS, []), "ellipsis")
    table.add_column("Verdict")
    for finding in findings:
        colour = "blue" if finding.accepted else COLOURS.get(finding.verdict, "")
        verdict = Text(wording.verdict(finding), colour)
        change = " ".join(wording.change(finding)).strip()
        table.add_row(line(wording.row_name(finding)), *wording.values(finding), change, verdict)
    return table


def _measured_alone(result: Report) -> Table | None:
    shown: dict[str, dict[str, str]] = defaultdict(dict)
    for each in result.measurements:
        shown[each.benchmark][each.metric] = wording.value(each.value, each.metric, each.unit)
    columns = [metric for metric in RUN_COLUMNS if any(metric in row for row in shown.values())]
    # A word a line, which leaves the width to the names.
    titles = [METRICS[metric].title.capitalize().replace(" ", "\n") for metric in columns]
    names = [case.benchmark for case in result.evidence if case.alone]
    rows = [[name, *(shown[name].get(m, "") for m in columns)] for name in names[:MOST_ROWS]]
    table = drawn(Grid(["Benchmark", *titles], rows), "ellipsis")
    if names[MOST_ROWS:]:
        table.caption = f"--json has all {len(names):,} rows."
    return table if table.rows else None


def _notes(findings: list[Finding], notes: list[str]) -> list[Text]:
    names = grouped((f.note, wording.row_name(f).replace("`", "")) for f in findings if f.note)
    lines = [f"{', '.join(subjects)}: {note}" for note, subjects in names.items()]
    return [Text(words.printable(each)) for each in lines + notes]


def drawn(content: Grid, long_numbers: OverflowMethod = "fold") -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, title in enumerate(content.header):
        header = Text("\n").join(map(line, title.split("\n")))
        if index < content.texts:
            table.add_column(header, overflow="fold")
        else:
            table.add_column(header, justify="right", overflow=long_numbers)
    for row in content.rows:
        table.add_row(*map(line, row))
    return table


def line(content: str, style: str = "") -> Text:
    """Text, not a string, in which rich would obey markup."""
    return Text(words.printable(content).replace("`", ""), style)
