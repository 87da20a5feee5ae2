"""The cause of a slowdown in a sentence, and the tables behind it. Backticks mark names."""

from bot import units
from bot.explain.code import wording as code_wording
from bot.results.changes import of_value
from bot.results.explanation import Cause, Doubt, Explanation, Kind, Operator, Split
from bot.results.findings import Finding, worst_first, worst_of_each_case
from bot.results.grouping import grouped
from bot.results.report import Report
from bot.words import Grid, counted, name, signed

MOST_DETAILED, MOST_ROWS = 3, 8
DOUBTS = {
    Doubt.NOISE: "noise in the profile hides the cause",
    Doubt.SCATTERED: "no one change in the operators explains it",
    Doubt.LAUNCH_TIMES: "the profile has only the GPU's launch times, which show no cause",
    Doubt.NOT_LATENCY: "a profile shows only the time of calls",
}
PHASES = {"first_token": "in the prompt", "per_token": "in each token after the first"}
PHRASES = {
    Kind.NEW: "{new}",
    Kind.REMOVED: "{nodes} removed",
    Kind.FUSION: "the fusion into {before} was lost, leaving {nodes}",
    Kind.QUANTISATION: "quantisation was lost: {nodes} instead of {before}",
    Kind.WEIGHTS: (
        "weights such as {before} became graph inputs, so they are no longer folded or packed for "
        "{nodes}"
    ),
    Kind.PLACEMENT: "{nodes} moved from {before} to the CPU",
    Kind.BACKEND: "{nodes} moved from {before} to {after}",
    Kind.DATA_TYPE: "the data type changed from {before} to {after} for {nodes}",
    Kind.SHAPE: "a shape changed from {before} to {after} at {name}, with {nodes} affected",
    Kind.RUNS: "{nodes} ran more often",
    Kind.SLOWER: "{nodes} ran more slowly",
}


def why(finding: Finding) -> str:
    """Empty where the finding was not explained."""
    clauses = finding.edits + ([_split(finding.split, finding.metric)] if finding.split else [])
    clauses += code_wording.clauses(finding)
    detail = finding.explanation
    if detail and detail.stage:
        clauses.append(f"{detail.stage[0]} takes {_time(detail.stage[1])} longer")
        clauses += [f"the graph differs: {_phrase(each)}" for each in detail.differences[:1]]
    elif cause := finding.cause:
        share = f"about {round(cause.share * 10) * 10}% of the increase"
        is_one = cause.nodes + cause.others == 1
        verb = f" add{'s' * is_one}" if cause.kind is Kind.NEW else ", adding"
        clauses.append(f"{_phrase(cause)}{verb} {_time(cause.change)}, {share}")
    elif detail and detail.doubt:
        clauses.append(DOUBTS[detail.doubt])
        if detail.doubt in (Doubt.LAUNCH_TIMES, Doubt.NOT_LATENCY) and detail.differences:
            clauses[-1] += f", but the graph differs: {_phrase(detail.differences[0])}"
    if detail and detail.phase in PHASES and clauses:
        file = f", in {name(detail.file)}" if detail.file else ""
        clauses[-1] = f"{PHASES[detail.phase]}{file}, {clauses[-1]}"
    if detail and finding.code:
        clauses[-1] = f"in ONNX Runtime, {clauses[-1]}"
    return "; ".join(clauses) + "." * bool(clauses)


def explained(report: Report) -> list[Finding]:
    """The worst of each case, and of each phase of a generation."""
    found = [f for f in report.findings if f.cause or f.explanation or f.split or f.edits]
    in_code = [f for f in report.findings if f.code]  # one for the time, and one for the memory
    found = [f for f in found if f.benchmark not in {each.benchmark for each in in_code}]
    phases = grouped((f.explanation.phase if f.explanation else "", f) for f in found)
    return worst_first(in_code + [f for own in phases.values() for f in worst_of_each_case(own)])


def label(finding: Finding) -> str:
    stage = finding.explanation and finding.explanation.stage
    is_named = finding.cause or stage or (finding.split and finding.split.runtime is not None)
    line = finding.code and finding.code.line
    return "Likely cause" if is_named or line or finding.edits else "No cause named"


def grids(finding: Finding) -> list[Grid]:
    detail, subject = finding.explanation, name(finding.benchmark)
    differences, types = (_differences(detail), _largest(detail.types)) if detail else ([], [])
    columns = 3 if detail and detail.increase else 1
    header = [f"Difference in {subject}", "Added", "Share"]
    found = [
        code_wording.grid(finding),
        Grid(header[:columns], [row[:columns] for row in differences]),
        Grid(["Operator type", "Runs on", "Added", "Share"], _rows(types), texts=2),
        Grid(
            ["Node", "Type", "Runs on", "Added", "Share"], _rows(finding.operators, True), texts=3
        ),
    ]
    return [grid for grid in found if grid.rows]


def _differences(detail: Explanation) -> list[list[str]]:
    rows = [
        [_phrase(each), _time(each.change), _share(each.share) if each.change else ""]
        for each in detail.differences[:MOST_ROWS]
    ]
    if detail.opsets:
        rows.append(["the opset changed from {} to {}".format(*detail.opsets), "", ""])
    if not detail.increase:
        return rows
    rest = detail.left_over + sum(each.change or 0.0 for each in detail.differences[MOST_ROWS:])
    return [*rows, ["left over", _time(rest), _share(rest / detail.increase)]]


def _largest(types: list[Operator]) -> list[Operator]:
    """What got faster matters too: it is what the new nodes replaced."""
    kept = sorted(types, key=lambda each: -abs(each.change))[:MOST_ROWS]
    return sorted(kept, key=lambda each: -each.change)


def _rows(operators: list[Operator], with_type: bool = False) -> list[list[str]]:
    return [
        [
            *map(name, [o.name, *[o.op_type] * with_type, o.provider]),
            _time(o.change),
            _share(o.share),
        ]
        for o in operators[:MOST_ROWS]
    ]


def _phrase(cause: Cause) -> str:
    others = f" and {counted(cause.others, 'other')}" if cause.others else ""
    node = f"{name(cause.op_type)} node"
    new = counted(cause.nodes, f"new {node}") + others
    return PHRASES[cause.kind].format(
        new=new + (f" in place of {name(cause.before)}" if cause.before else ""),
        nodes=counted(cause.nodes, node) + others,
        **{field: name(getattr(cause, field)) for field in ("name", "before", "after")},
    )


def _split(split: Split, metric: str) -> str:
    runtime = "onnxruntime {} → {}".format(*map(name, split.runtimes))
    if split.model is None or split.runtime is None:
        return f"noise hides how much is due to the model and how much to {runtime}"
    if not split.model:
        return f"the model is the same, so it is all due to {runtime}"
    model, rest = (signed(of_value(part, metric)) for part in (split.model, split.runtime))
    return f"the model accounts for {model}% and {runtime} for {rest}%"


def _time(seconds: float | None) -> str:
    return "" if seconds is None else units.show(seconds, units.SECONDS).replace("-", "−")


def _share(share: float) -> str:
    return f"{round(share * 100)}%".replace("-", "−")
