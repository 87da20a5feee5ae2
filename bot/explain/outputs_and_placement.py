"""What is checked on every changed model, slower or not: its outputs, and where its nodes run."""

from collections.abc import Sequence
from dataclasses import replace

from bot.build.target import Target
from bot.config.values import SUFFIX
from bot.errors import BenchmarkError
from bot.explain import node_names, output_diff, output_wording, placement
from bot.results.findings import OUTPUTS, Finding, Verdict, failure
from bot.results.outputs import Inspection, Placed
from bot.results.profile import Node
from bot.worker.wording import UNUSED_PROVIDER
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
    old, new = _nodes(workload, base, head, *inspections)
    provider = head.case.provider.removesuffix(SUFFIX)
    if new and all(node.provider.removesuffix(SUFFIX) != provider for node in new):
        return [failure(name, UNUSED_PROVIDER.format(head.case.provider))]
    different = output_diff.differences(*inspections)
    is_random = bool(different) and node_names.has_random_nodes(workload.graph(head))
    different = [replace(output, is_random=is_random) for output in different]
    first = replace(
        findings[0],
        outputs=different,
        signatures=output_diff.signatures(*inspections),
        moved=placement.moves(old, new, provider),
    )
    wrong = [output for output in different if output_diff.is_wrong(output, tolerance)]
    if not wrong:
        return [first, *findings[1:]]
    note, distance = output_wording.fault(wrong[0], tolerance), None
    if not any(output.new_values for output in wrong):
        distance = max(output.distance or output_diff.FARTHEST for output in wrong)
    fault = Finding(name, OUTPUTS, Verdict.FAILED, note=note, distance=distance)
    return [first, *findings[1:], fault]


def _nodes(
    workload: Workload, base: Target, head: Target, before: Inspection, after: Inspection
) -> tuple[Sequence[Placed | Node], Sequence[Placed | Node]]:
    """Runtimes before 1.24 tell where they run only to their profiler."""
    if before.nodes is not None and after.nodes is not None:
        return before.nodes, after.nodes
    try:
        old, new = workload.profiles(base, head)
    except (BenchmarkError, OSError) as error:  # the verdict stands without it
        workload.context.notes.append(
            f"Where the nodes of {head.case.name} run was not checked. {error}"
        )
        return [], []
    return old.nodes, new.nodes
