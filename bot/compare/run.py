"""Measure one side alone."""

from collections.abc import Sequence

from bot.build.checkouts import Side
from bot.compare.measure import measure
from bot.compare.plan import Lineup
from bot.compare.workspace import Workspace
from bot.config import Case
from bot.results.report import Report
from bot.workloads.parts import parts
from bot.workloads.testbed import Bench


def run(
    workspace: Workspace, side: Side, cases: Sequence[Case] = (), with_references: bool = False
) -> Report:
    """Without `cases`, all those of the workspace."""
    resources = workspace.resources
    bench = Bench(resources.launchers, resources.scratch)
    labels = workspace.config_path, None, side.label
    lineup = line_up_alone(workspace, side, cases or workspace.cases, with_references)
    return measure(
        lineup, bench, workspace.config.run.budget, resources.progress, labels, workspace.job
    )


def line_up_alone(
    workspace: Workspace, side: Side, cases: Sequence[Case], with_references: bool = False
) -> Lineup:
    lineup, builder = Lineup(cases), workspace.builder(side)
    for index, case in enumerate(cases):
        workspace.resources.progress(f"Preparing {case.name}", index / len(cases))
        with lineup.failing(case):
            for part in parts(builder, case, case.benchmark):
                with lineup.failing(part):
                    subject = builder.subject(part.benchmark, part.runtime)
                    if with_references and part.benchmark.reference:
                        lineup.references[part.name] = builder.reference(part.benchmark)
                    lineup.alone.append((part, subject))
    return lineup
