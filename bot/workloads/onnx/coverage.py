"""A pass is a claim about work that ran: checks that it did, and finds the paths to the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot import words
from bot.build.target import Target
from bot.errors import BenchmarkError, TimedOutError
from bot.formats import onnx_model, onnx_work
from bot.workloads.onnx import changed_work, edited_copies
from bot.workloads.onnx.changed_work import Change
from bot.workloads.workload import Sides

MOST_PROBES = 48
MOST_NAMED = 4
REMEDY = (
    "Set `values`, `ranges` or `dims` so that they run, or store real `inputs`. If production "
    "never runs them, any `values` says so, even values = {}."
)

Probe = Callable[[Target, Path], dict[str, float]]
"""Runs a file in a target's place. Gives how often a sample ran each node on data."""


@dataclass
class Coverage:
    """Of one model, over all the cases that it has."""

    changes: list[Change]
    model: Path
    """The head's, with names that tell its nodes apart."""
    steering: dict[str, bool]
    """The inputs that can choose a path, and whether each is a bool."""
    probe: Probe

    @classmethod
    def of(cls, base: Target, head: Target, folder: Path, probe: Probe) -> "Coverage | None":
        """None if no work changed."""
        old, new = (onnx_model.parse(target.files[0]) for target in (base, head))
        if not (old and new and new.graph.node):  # broken, or in the runtime's own format
            return None
        is_renamed = edited_copies.name_nodes(new, may_mark=not head.files[1:])
        before, after = onnx_work.of_model(old), onnx_work.of_model(new)
        is_upgraded = onnx_model.opset(old) != onnx_model.opset(new)
        if not (changes := list(changed_work.changes(before, after, all_=is_upgraded))):
            return None
        model = edited_copies.write(new, head, folder) if is_renamed else head.files[0]
        types = {item.name: item.type.tensor_type.elem_type for item in new.graph.input}
        steering = {name: kind == onnx_work.BOOL for name, kind in types.items()}
        return cls(changes, model, steering, probe)

    def cases(self, sides: Sequence[Sides], notes: list[str]) -> list[Sides | tuple[str, str]]:
        """Those that were given, those of further paths, and the names and reasons of failures."""
        missed, found = [change for change in self.changes if change.is_required], []
        for base, head in sides:
            try:
                for values, profile in self._paths(head):
                    missed = [change for change in missed if not change.runs(profile)]
                    found += [Sides(_on_path(base, values), _on_path(head, values))] * bool(values)
            except BenchmarkError as error:
                if isinstance(error, TimedOutError) and sides[1:]:  # a size that will be skipped
                    continue
                if any(change.controls for change in missed):
                    return [(head.case.name, str(error.on("head"))) for _, head in sides]
                missed = []  # measuring will meet the error, or run every node
        if not missed:
            return [*sides, *found]
        case = sides[0][1].case
        if case.stored or "values" in case.benchmark.model_fields_set:
            notes.append(f"In {case.own.name}, {_named(missed)} did not run on your inputs.")
            return [*sides, *found]
        reason = f"The change was not measured: {_named(missed)} did not run, or only on empty "
        reason += f"tensors, with generated inputs. {REMEDY}"
        return [*((head.case.name, reason) for _, head in sides), *found]

    def _paths(self, head: Target) -> Iterator[tuple[dict[str, int | bool], dict[str, float]]]:
        """With no values chosen, and then with those that show more of the change."""
        yield {}, (usual := self.probe(head, self.model))
        fixed = head.case.benchmark.values
        free = {name: is_bool for name, is_bool in self.steering.items() if name not in fixed}
        waiting = [change for change in self.changes if not change.is_shown_by(usual)]
        tried: list[dict[str, int | bool]] = []
        for change in [] if head.case.stored else list(waiting):
            for values in (v for v in changed_work.choices(change, free) if v not in tried):
                if change not in waiting or len(tried) == MOST_PROBES:
                    break
                tried.append(values)
                try:
                    profile = self.probe(_on_path(head, values), self.model)
                except BenchmarkError:  # the model does not take them
                    continue
                if shown := [each for each in waiting if each.is_shown_by(profile)]:
                    waiting = [each for each in waiting if each not in shown]
                    yield values, profile


def _on_path(target: Target, values: dict[str, int | bool]) -> Target:
    return replace(target, case=target.case.with_path(values))


def _named(changes: list[Change]) -> str:
    nodes = [f"{words.name(each.node.name)} ({each.node.op_type})" for each in changes[:MOST_NAMED]]
    more = f" and {len(changes) - MOST_NAMED:,} more" * (len(changes) > MOST_NAMED)
    return f"the changed {'nodes' if changes[1:] else 'node'} {', '.join(nodes)}{more}"
