"""Looks for the values of a model's inputs that lead to its changed nodes."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.build.target import Target
from bot.errors import BenchmarkError
from bot.formats import onnx_work
from bot.workloads.onnx.changed_work import Change
from bot.workloads.onnx.edited_copies import Traceable

MOST_PROBES = 48
TRIPS = 16
"""What a loop is given where an input counts its trips."""

Values = dict[str, int | bool]
Probe = Callable[[Target, Path], dict[str, float]]
"""Runs a file in a target's place. Gives how often a sample ran each node on data."""


@dataclass
class PathSearch:
    """Of one side's model, for all the cases that it has."""

    changes: list[Change]
    copy: Traceable
    probe: Probe
    refused: list[Values] = field(default_factory=list)
    """Those on which the model failed, in the last search."""

    def paths(self, target: Target) -> Iterator[tuple[Values, dict[str, float]]]:
        """With no values chosen, and then with those that show more of the change."""
        self.refused.clear()
        if not self.changes:
            return
        yield {}, (usual := self.probe(target, self.copy.file))
        case, tried = target.case, list[Values]()
        free = {
            name: item.type.tensor_type.elem_type == onnx_work.BOOL
            for item in self.copy.model.graph.input
            if (name := case.renamed.get(item.name, item.name)) not in case.benchmark.values
        }
        waiting = [change for change in self.changes if not change.is_shown_by(usual)]
        for change in [] if case.stored else list(waiting):
            for values in (v for v in _choices(change, free) if v not in tried):
                if change not in waiting or len(tried) == MOST_PROBES:
                    break
                tried.append(values)
                if (profile := self.profile(target, values)) is None:
                    self.refused.append(values)
                elif shown := [each for each in waiting if each.is_shown_by(profile)]:
                    waiting = [each for each in waiting if each not in shown]
                    yield values, profile

    def profile(self, target: Target, values: Values) -> dict[str, float] | None:
        """None if the model does not take them."""
        try:
            return self.probe(on_path(target, values), self.copy.file)
        except BenchmarkError:
            return None


def on_path(target: Target, values: Values) -> Target:
    return replace(target, case=target.case.with_path(values))


def _choices(change: Change, free: Mapping[str, bool]) -> Iterator[Values]:
    """Likeliest first. `free` has the inputs that may be set, and whether each is a bool."""
    values: dict[str, list[int | bool]] = {}
    for node in change.controls:
        numbers = sorted(int(n) for n in node.control.compared if math.isfinite(n))
        near = [number + step for number in numbers for step in (1, -1)]
        other_rate = [8000] * (16_000 in numbers)  # a sample rate makes a better name than 16001
        likely = [*[TRIPS] * (node.op_type == "Loop"), *numbers, *other_rate, *near, 0, 1, 2]
        for name in sorted(node.control.inputs & free.keys()):
            values.setdefault(name, []).extend([True, False] if free[name] else likely)
    ranked = [list(dict.fromkeys(own)) for own in values.values()]
    combinations = itertools.product(*map(enumerate, ranked))
    for combination in sorted(itertools.islice(combinations, 10_000), key=_distance):
        if combination:
            yield {name: value for name, (_, value) in zip(values, combination, strict=True)}


def _distance(combination: Sequence[tuple[int, object]]) -> int:
    return sum(rank for rank, _ in combination)
