"""Measure one side alone."""

from collections.abc import Sequence

from bot.config import Case
from bot.errors import BenchmarkError
from bot.flows.lineup import Lineup
from bot.flows.measuring import measure
from bot.flows.workspace import Workspace
from bot.measure.bench import Bench
from bot.measure.checkouts import Side
from bot.model.report import Report


def run(workspace: Workspace, side: Side, cases: Sequence[Case] = ()) -> Report:
    """Without `cases`, all those of the workspace."""
    workshop = workspace.workshop
    bench = Bench(workshop.launchers, workshop.scratch)
    labels = workspace.config_path, None, side.label
    lineup = line_up_alone(workspace, side, cases)
    return measure(
        lineup, bench, workspace.config.run.budget, workshop.progress, labels, workspace.job
    )


def line_up_alone(workspace: Workspace, side: Side, cases: Sequence[Case] = ()) -> Lineup:
    cases = cases or workspace.cases
    lineup, builder = Lineup(), workspace.builder(side)
    for index, case in enumerate(cases):
        workspace.workshop.progress(f"Preparing {case.name}", index / len(cases))
        try:
            lineup.alone.append((case, builder.subject(case.benchmark)))
        except BenchmarkError as error:
            lineup.add_failure(case, error)
    return lineup
