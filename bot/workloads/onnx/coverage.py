"""A pass is a claim about work that ran: checks that it did, and adds the paths to the rest."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from bot import words
from bot.errors import BenchmarkError, TimedOutError
from bot.formats import onnx_model, onnx_work
from bot.workloads.onnx import changed_work, pipeline
from bot.workloads.onnx.changed_work import Change
from bot.workloads.onnx.edited_copies import Traceable
from bot.workloads.onnx.path_search import PathSearch, Probe, on_path
from bot.workloads.workload import Sides

MOST_NAMED = 4
NO_ENCODER = "The head has no encoder beside its decoder, where the base has one. Export both."
REMEDY = (
    "Set `values`, `ranges` or `dims` so that they run, or store real `inputs`. If production "
    "never runs them, any `values` says so, even values = {}."
)


def of_files(
    sides: Sequence[Sides], folder: Path, probe: Probe, notes: list[str]
) -> list[Sides | tuple[str, str]]:
    """As `cases`, for a model that may be a pipeline."""
    if "encoder" in sides[0].base.stages.keys() - sides[0].head.stages.keys():
        return [(head.case.name, NO_ENCODER) for _, head in sides]
    views, given = list(map(pipeline.changed_files, sides)), {s.head.case.name: s for s in sides}
    found: dict[str, Sides | tuple[str, str]] = {}
    for file in views[0]:
        for each in cases([view[file] for view in views], folder, probe, notes):
            if isinstance(each, Sides):
                found.setdefault(each.head.case.name, given.get(each.head.case.name, each))
            else:
                found[each[0]] = each
    return list(found.values())


def cases(
    sides: Sequence[Sides], folder: Path, probe: Probe, notes: list[str]
) -> list[Sides | tuple[str, str]]:
    """Of one model: those given, those of further paths, and the names and reasons of failures."""
    if not (searches := _searches(sides[0], folder, probe)):
        return list(sides)
    removed, added = searches
    missed, found = [change for change in added.changes if change.is_required], list[Sides]()
    for base, head in sides:
        try:
            shown = list(added.paths(head))
        except BenchmarkError as error:
            if isinstance(error, TimedOutError) and sides[1:]:  # a size that will be skipped
                continue
            if any(change.controls for change in missed):
                return [(head.case.name, str(error.on("head"))) for _, head in sides]
            missed = []  # measuring will meet the error, or run every node
            continue
        missed = [each for each in missed if not any(each.runs(profile) for _, profile in shown)]
        paths = [values for values, _ in shown[1:]]
        with contextlib.suppress(BenchmarkError):  # measuring will say if the base cannot run
            earlier = (values for values, _ in removed.paths(base) if values not in [{}, *paths])
            paths += [values for values in earlier if added.profile(head, values) is not None]
        if missed and added.refused and removed.profile(base, added.refused[0]) is not None:
            paths.append(added.refused[0])  # the change broke it, as measuring will say
        found += [Sides(on_path(base, values), on_path(head, values)) for values in paths]
    if not missed:
        return [*sides, *found]
    case = sides[0].head.case
    if case.stored or "values" in case.benchmark.model_fields_set:
        notes.append(f"In {case.own.name}, {_named(missed)} did not run on your inputs.")
        return [*sides, *found]
    reason = f"The change was not measured: {_named(missed)} did not run, or only on empty "
    reason += f"tensors, with generated inputs. {REMEDY}"
    return [*((head.case.name, reason) for _, head in sides), *found]


def _searches(sides: Sides, folder: Path, probe: Probe) -> list[PathSearch]:
    """The base's and the head's, as work that has left a path changes it too. Or none."""
    models = [onnx_model.parse(target.files[0]) for target in sides]
    if not all(model and model.graph.node for model in models):  # broken, or in the .ort format
        return []
    is_upgraded = len(set(map(onnx_model.opset, models))) > 1
    base, head = map(Traceable, models, sides, [folder] * 2)
    old, new = (
        onnx_work.of_model(s.model, s.target.case.renamed, is_upgraded) for s in (base, head)
    )
    removed = changed_work.changes(new, old)
    steered = [each for each in removed if any(node.control.inputs for node in each.controls)]
    added = list(changed_work.changes(old, new, all_=is_upgraded))
    return [PathSearch(steered, base, probe), PathSearch(added, head, probe)]


def _named(changes: list[Change]) -> str:
    nodes = [f"{words.name(each.node.name)} ({each.node.op_type})" for each in changes[:MOST_NAMED]]
    more = f" and {len(changes) - MOST_NAMED:,} more" * (len(changes) > MOST_NAMED)
    return f"the changed {'nodes' if changes[1:] else 'node'} {', '.join(nodes)}{more}"
