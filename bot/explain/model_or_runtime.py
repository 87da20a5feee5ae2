"""How much of a slowdown is due to a new model, and how much to a new runtime."""

import math
import statistics
from dataclasses import replace
from itertools import pairwise

from bot.build.target import Target
from bot.config import serving
from bot.results.evidence import Pair
from bot.results.explanation import Split
from bot.results.findings import Finding
from bot.stats import metric_values
from bot.workloads.workload import Workload

FEWEST_PAIRS, MOST_PAIRS = 2, 3
AGREEMENT = 0.3
"""How close two pairs must be to count, as a share of the whole change."""


def splits(
    slower: list[Finding], workload: Workload, base: Target, head: Target
) -> dict[str, Split]:
    """By metric. The base's model runs on both: an old runtime may not load a new one."""
    differ = (base.python, base.package) != (head.python, head.package)
    inspections = differ and workload.inspections(head.case)
    if not inspections or inspections[0].runtime == inspections[1].runtime:
        return {}
    runtimes = inspections[0].runtime, inspections[1].runtime
    upgraded = replace(base, python=head.python, package=head.package, side="head")
    if workload.are_same(upgraded, head) and not serving.edits(base.case, head.case):
        return {f.metric: Split(runtimes, 0.0, f.change) for f in slower}
    pairs: list[Pair] = []
    while len(pairs) < FEWEST_PAIRS or (
        len(pairs) < MOST_PAIRS and _split(slower[0], pairs, runtimes).runtime is None
    ):
        pairs.append(workload.pair(base, upgraded, len(pairs)))
    return {finding.metric: _split(finding, pairs, runtimes) for finding in slower}


def _split(finding: Finding, pairs: list[Pair], runtimes: tuple[str, str]) -> Split:
    whole = math.log1p(finding.change or 0.0)
    changes = sorted(metric_values.log_changes(pairs, finding.metric) or [])
    if not any(high - low <= AGREEMENT * whole for low, high in pairwise(changes)):
        return Split(runtimes, None, None)
    runtime = statistics.median(changes)
    return Split(runtimes, math.expm1(whole - runtime), math.expm1(runtime))
