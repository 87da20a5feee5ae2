"""Measure one side alone."""

from bot.flows.lineup import Lineup
from bot.flows.measuring import measure
from bot.flows.workspace import Workspace
from bot.measure.bench import Bench
from bot.measure.checkouts import Side
from bot.measure.parts import parts
from bot.model.report import Report


def run(workspace: Workspace, side: Side, with_references: bool = False) -> Report:
    workshop = workspace.workshop
    bench = Bench(workshop.launchers, workshop.scratch)
    labels = workspace.config_path, None, side.label
    lineup = line_up_alone(workspace, side, with_references)
    return measure(lineup, bench, workspace.config.run.budget, workshop.progress, labels, workspace.job)


def line_up_alone(workspace: Workspace, side: Side, with_references: bool = False) -> Lineup:
    lineup, builder = Lineup(workspace.cases), workspace.builder(side)
    for index, case in enumerate(workspace.cases):
        workspace.workshop.progress(f"Preparing {case.name}", index / len(workspace.cases))
        with lineup.failing(case):
            for part in parts(builder, case, case.benchmark):
                with lineup.failing(part):
                    subject = builder.subject(part.benchmark, part.runtime)
                    if with_references and (function := part.benchmark.reference):
                        reference = part.benchmark.model_copy(
                            update={"model": "", "function": function}
                        )
                        lineup.references[part.name] = builder.subject(reference)
                    lineup.alone.append((part, subject))
    return lineup
