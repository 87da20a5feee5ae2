"""What is checked on every changed model, slower or not: its outputs, and where its nodes run."""

from dataclasses import replace

from bot.build.target import Target
from bot.config.values import SUFFIX
from bot.errors import BenchmarkError
from bot.explain import node_names, output_diff, output_wording, placement
from bot.results.findings import OUTPUTS, Finding, Verdict
from bot.results.outputs import Inspection, Move
from bot.workloads.workload import Workload


def check(findings: list[Finding], workload: Workload, base: Target, head: Target) -> list[Finding]:
    name, tolerance = head.case.name, head.case.benchmark.tolerance
    try:
        inspections = workload.inspections(head.case)
    except BenchmarkError as error:
        verdict = Verdict.INCONCLUSIVE if tolerance is None else Verdict.FAILED
        return [*findings, Finding(name, OUTPUTS, verdict, note=f"Not checked. {error}")]
    if inspections is None:
        return findings
    different = output_diff.differences(*inspections)
    is_random = bool(different) and node_names.has_random_nodes(workload.graph(head))
    different = [replace(output, is_random=is_random) for output in different]
    first = replace(
        findings[0],
        outputs=different,
        signatures=output_diff.signatures(*inspections),
        moved=_moves(workload, base, head, *inspections),
    )
    wrong = [output for output in different if output_diff.is_wrong(output, tolerance)]
    notes = [output_wording.fault(output, tolerance) for output in wrong[:1]]
    return [first, *findings[1:], *(Finding(name, OUTPUTS, Verdict.FAILED, note=n) for n in notes)]


def _moves(
    workload: Workload, base: Target, head: Target, before: Inspection, after: Inspection
) -> list[Move]:
    provider = head.case.provider.removesuffix(SUFFIX)
    if before.nodes is not None and after.nodes is not None:
        return placement.moves(before.nodes, after.nodes, provider)
    try:
        old, new = workload.profiles(base, head)
    except (BenchmarkError, OSError) as error:  # the verdict stands without it
        workload.context.notes.append(
            f"Where the nodes of {head.case.name} run was not checked. {error}"
        )
        return []
    return placement.moves(old.nodes, new.nodes, provider)
