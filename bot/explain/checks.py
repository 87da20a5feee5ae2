"""What is checked on every changed model, slower or not: its outputs, and where its nodes run."""

from dataclasses import replace

from bot.config.values import SUFFIX
from bot.errors import BenchmarkError
from bot.explain import node_names, output_diff, output_wording, placement
from bot.explain.profiling import profiles
from bot.formats import onnx_graph
from bot.results.findings import OUTPUTS, Finding, Verdict
from bot.results.outputs import Inspection, Move, Output
from bot.workloads.testbed import Bench, Match


def check(findings: list[Finding], match: Match, bench: Bench) -> list[Finding]:
    name, tolerance = match.case.name, match.case.benchmark.tolerance
    try:
        inspections = bench.inspector.found(match.case)
    except BenchmarkError as error:
        verdict = Verdict.INCONCLUSIVE if tolerance is None else Verdict.FAILED
        return [*findings, Finding(name, OUTPUTS, verdict, note=f"Not checked. {error}")]
    if inspections is None:
        return findings
    different = _outputs(match, *inspections)
    first = replace(
        findings[0],
        outputs=different,
        signatures=output_diff.signatures(*inspections),
        moved=_moves(match, bench, *inspections),
    )
    notes = [
        output_wording.fault(o, tolerance) for o in different if output_diff.is_wrong(o, tolerance)
    ]
    failures = [Finding(name, OUTPUTS, Verdict.FAILED, note=note) for note in notes[:1]]
    return [first, *findings[1:], *failures]


def _outputs(match: Match, base: Inspection, head: Inspection) -> list[Output]:
    different = output_diff.differences(base, head)
    is_random = bool(different) and node_names.has_random_nodes(onnx_graph.read(match.head.model))
    return [replace(output, is_random=is_random) for output in different]


def _moves(match: Match, bench: Bench, base: Inspection, head: Inspection) -> list[Move]:
    provider = match.case.provider.removesuffix(SUFFIX)
    if base.nodes is not None and head.nodes is not None:
        return placement.moves(base.nodes, head.nodes, provider)
    try:
        before, after = profiles(match, bench)
    except Exception as error:  # whatever goes wrong here, the verdict stands
        bench.notes.append(f"Where the nodes of {match.case.name} run was not checked. {error}")
        return []
    return placement.moves(before.nodes, after.nodes, provider)
