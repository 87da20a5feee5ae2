"""Runs a model under ONNX Runtime's profiler: to time its nodes, its loading, or see what ran."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from bot.build.target import Target
from bot.config import CPU, CUDA
from bot.errors import BenchmarkError
from bot.formats import onnx_model
from bot.formats.profiles import onnxruntime
from bot.process import schedule
from bot.process.turns import Sampler
from bot.results.profile import Profile, after_warm_up
from bot.workloads.onnx import generation
from bot.workloads.onnx.sessions import Sessions
from bot.workloads.profile_files import read_profile

PROBED_STEPS = 2
DRAWING_SECONDS, MOST_PROBED_CALLS = 2.0, 200


@dataclass(frozen=True)
class Profiler:
    sessions: Sessions

    def profiles(self, base: Target, head: Target) -> list[Profile]:
        """Of a generation, one call of the case's first phase."""
        found, plan = [], None
        first = replace(head.case, phases=head.case.phases[:1])
        fit_together = self.sessions.habits[head.case.name].fit_together
        for group in [[base, head]] if fit_together else [[base], [head]]:
            with ExitStack() as running:
                opened = (
                    self._sampler(target, **generation.describe(replace(target, case=first), 1))
                    for target in group
                )
                samplers = list(map(running.enter_context, opened))
                self.sessions.warm_up(head.case.name, samplers)
                plan = plan or schedule.profiled(max(sampler.call for sampler in samplers))
                self.sessions.play(group, samplers, plan)
                traces = list(map(_trace, samplers))
            for trace in traces:
                found.append(read_profile(trace))
                trace.unlink()
        return after_warm_up(found, plan.turns if plan else None)

    def node_runs(self, target: Target, model: Path) -> dict[str, float]:
        """Without optimisations, and on a provider that leaves the nodes as they are."""
        case = target.case
        plain = replace(case, provider=CUDA if case.on_nvidia else CPU)
        probe = replace(target, side="", case=plain.with_settings(optimization="none"))
        wishes = {"model": str(model)} | generation.describe(target, PROBED_STEPS)
        with self._sampler(probe, **wishes) as sampler:
            outline, calls = onnx_model.outline(target.files[0]), case.round
            if outline and outline.draws:  # a rare branch needs many
                calls = max(calls, round(DRAWING_SECONDS / sampler.call))
            sampler.worker.ask("time", calls=min(calls, MOST_PROBED_CALLS))
            return _read(_trace(sampler), onnxruntime.node_runs)

    def load_stages(self, target: Target) -> dict[str, float]:
        """Optimising is what loading takes beyond that of a session which does none."""
        (reading, whole), (_, plain) = (
            self._loading(replace(target, side="", case=case))
            for case in (target.case, target.case.with_settings(optimization="none"))
        )
        return {
            "reading the file": reading,
            "optimising the graph": max(whole - plain, 0.0),
            "preparing weights and kernels": min(whole, plain),
        }

    def _loading(self, target: Target) -> tuple[float, float]:
        with self._sampler(target) as sampler:
            return _read(_trace(sampler), onnxruntime.loading)

    def _sampler(self, target: Target, **wishes: object) -> AbstractContextManager[Sampler]:
        prefix = self.sessions.context.scratch / f"profile-{target.side}"
        # A trace does not say which of several callers a node ran for.
        return self.sessions.sampler(target, profile=str(prefix), callers=0, **wishes)


def _trace(sampler: Sampler) -> Path:
    return Path(sampler.worker.ask("inspect")["path"])


def _read[T](trace: Path, read: Callable[[TextIO], T]) -> T:
    try:
        with trace.open(encoding="utf-8", errors="replace") as text:
            return read(text)
    except ValueError as error:
        raise BenchmarkError(f"Cannot read the runtime's profile: {error}.") from None
    finally:
        trace.unlink()
