"""The workload of an ONNX model."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bot.build.builder import Builder, normal_path
from bot.build.checkouts import Diff
from bot.build.target import Target
from bot.config import Case
from bot.errors import BenchmarkError, MissingPartError
from bot.formats import onnx_model
from bot.formats.onnx_model import Outline
from bot.process import turns
from bot.results.evidence import Run
from bot.results.grouping import grouped
from bot.results.metrics import PHASES
from bot.results.outputs import Inspection
from bot.results.profile import Graph, Profile
from bot.worker.counterparts import counterparts
from bot.workloads.function import Function
from bot.workloads.in_worker import plan_alone
from bot.workloads.onnx import (
    coverage,
    files,
    generation,
    pipeline,
    rubric,
    sameness,
    serving_files,
)
from bot.workloads.onnx.profiler import Profiler
from bot.workloads.onnx.scorer import Scorer
from bot.workloads.onnx.sessions import Sessions
from bot.workloads.shared_context import Context
from bot.workloads.stored import discovery
from bot.workloads.workload import Sides


class Model(Sessions):
    profiles_its_samples = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._references = Function(context)
        self._scorer = Scorer(self)
        self._found: dict[object, dict[str, str]] = {}

    def accepts(self, case: Case) -> bool:
        return bool(case.benchmark.model)

    def download(self, builder: Builder, cases: Sequence[Case]) -> None:
        discovery.download(builder, cases)
        files.download(builder, cases)
        serving_files.download(builder, [case.benchmark for case in cases])
        rubric.download(builder, cases)

    def parts(self, builder: Builder, case: Case) -> list[Case]:
        found, named, settings = [], discovery.inputs(builder, case), case.benchmark
        for label, path in self._models(builder, case).items():
            has_own = settings.names_many_models and not named
            stored = discovery.data_sets_beside(builder.file(settings, path)) if has_own else named
            found += discovery.parts(case, label, stored)
        return discovery.wanted(case, found)

    def target(self, builder: Builder, case: Case, side: str) -> Target:
        if (path := self._models(builder, case).get(case.label)) is None:
            raise MissingPartError(f"There is no model {case.label}.")
        paths = files.stages(builder, case, path)
        if paths and case.benchmark.quality:
            raise BenchmarkError(
                "`quality` scores one file, and these generate together. Give that file a "
                "benchmark of its own, without `generate`."
            )
        own = {
            stage: tuple(files.with_weights(builder, case.benchmark, each))
            for stage, each in (paths or {"": path}).items()
        }
        found = list(dict.fromkeys(file for each in own.values() for file in each))
        case = serving_files.resolved(builder, case)
        case = replace(case, phases=PHASES if paths else generation.phases(case, found[0]))
        target = replace(builder.target(case, side, found), stages=own if paths else {})
        return rubric.attached(builder, target)

    def cover(self, given: Sequence[Sides]) -> list[Sides | tuple[str, str]]:
        found, scratch = list[Sides | tuple[str, str]](), self.context.scratch
        by_model = (((s.head.case.own.name, s.base.files, s.head.files), _alike(s)) for s in given)
        for sides in grouped(by_model).values():
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                probe = Profiler(self).node_runs
                found += coverage.of_files(sides, Path(folder), probe, self.context.notes)
        return found

    def by_file(self, base: Target, head: Target) -> dict[str, Sides]:
        return pipeline.changed_files(Sides(base, head))

    def unchanged(self, diff: Diff, cases: Sequence[Case]) -> list[Case]:
        single = [c for c in cases if not (c.benchmark.setup or c.benchmark.may_have_parts)]
        single = [c for c in single if not serving_files.are_needed(diff.head, c.benchmark)]
        single = [case for case in single if not rubric.is_edited(case, diff)]
        same = sameness.by_git((normal_path(case.benchmark.model) for case in single), diff)
        return [case for case in single if normal_path(case.benchmark.model) in same]

    def are_same(self, base: Target, head: Target) -> bool:
        is_alike = serving_files.are_same(base.case, head.case)
        return is_alike and not rubric.differs(base, head) and sameness.by_bytes(base, head)

    def share_runtime(self, base: Target, head: Target) -> bool:
        return base.python == head.python or self._runtime(head) == self._runtime(base)

    def run_beside(self, target: Target, reference: Target) -> list[Run]:
        """They take turns, each of its own length."""
        with self.sampler(target) as model:
            fed = {"feed": model.job["feed"], "fed": model.loaded["shapes"]}
            with self._references.sampler(reference, **fed) as other:
                self.warm_up(target.case.name, [model, other])
                turns.take({each: plan_alone(target, each) for each in (model, other)})
                self._references.settle([other])
                return [self.result(target, model), self.result(reference, other)]

    def has_quality(self, case: Case) -> bool:
        return bool(case.benchmark.quality)

    def score(self, target: Target, judge: Target, seed: int) -> float:
        return self._scorer.score(target, judge, seed)

    def has_profile(self, case: Case) -> bool:
        return True

    def profiles(self, base: Target, head: Target, again: bool = False) -> list[Profile]:
        return Profiler(self).profiles(base, head)

    def load_stages(self, target: Target) -> dict[str, float]:
        return Profiler(self).load_stages(target)

    def graph(self, target: Target) -> Graph:
        return onnx_model.graph(target.files[0])

    def inspections(self, case: Case) -> tuple[Inspection, Inspection] | None:
        return self.inspectors[case.name].found()

    def _models(self, builder: Builder, case: Case) -> dict[str, str]:
        key = (
            builder.side.label,
            case.benchmark.model,
            case.benchmark.setup,
            pipeline.is_wanted(case),
        )
        if key not in self._found:
            self._found[key] = files.models(builder, case)
        return self._found[key]

    def _runtime(self, target: Target) -> str:
        with self.worker(target) as worker:
            return str(worker.ask("locate_runtime")["folder"])


def _alike(sides: Sides) -> Sides:
    """If either generates, both do, so a change that drops the cache pays for that."""
    phases = min(filter(None, (side.case.phases for side in sides)), key=len, default=())
    base, head = (replace(side, case=replace(side.case, phases=phases)) for side in sides)
    if base.stages or head.stages:  # their first files need not correspond
        return Sides(base, head)
    old, new = (onnx_model.outline(side.files[0]) for side in sides)
    return Sides(
        replace(base, case=_in_its_names(base.case, old, new)) if old and new else base, head
    )


def _in_its_names(base: Case, old: Outline, new: Outline) -> Case:
    """The config has the head's. Values follow from names, and small inputs choose paths."""
    inputs, outputs = counterparts(new.inputs, old.inputs), counterparts(new.outputs, old.outputs)
    if stream := base.benchmark.stream:
        fed = stream.state.items()
        state = {inputs[a]: outputs[b] for a, b in fed if a in inputs and b in outputs}
        base = base.with_settings(stream=stream.model_copy(update={"state": state}))
    small = {b: a for a, b in inputs.items() if len(new.inputs[a]) == len(old.inputs[b]) <= 1}
    axes = {b: new.inputs[a] for a, b in inputs.items() if len(new.inputs[a]) == len(old.inputs[b])}
    return replace(base, renamed=small, axes=axes)
