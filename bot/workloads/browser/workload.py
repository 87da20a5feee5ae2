"""The workload of a model in a browser. Each worker starts a fresh one."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.build.builder import Builder
from bot.build.checkouts import Diff
from bot.build.target import Target
from bot.config import Case
from bot.config.values import BROWSER_BACKENDS, WEB_WASM
from bot.errors import BenchmarkError
from bot.process import environment, schedule, turns
from bot.process.family import Family, OnlyChild
from bot.process.launchers import Launcher
from bot.process.schedule import Schedule
from bot.process.turns import Sampler
from bot.process.watchdog import kill_descendants
from bot.process.worker import Worker
from bot.results.evidence import Run
from bot.workloads.browser import package, unsupported
from bot.workloads.onnx.model import Model
from bot.workloads.shared_context import Context
from bot.workloads.workload import Sides

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
SLICE = 0.005
BROWSER_MEMORY = 400_000_000
KIND = "browser.session:BrowserSession"
CRASH = "The worker that drives the browser crashed with {}. The log has its output."


class Browser(Model):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._manifests: dict[str, dict[str, str]] = {}

    def accepts(self, case: Case) -> bool:
        return case.provider in BROWSER_BACKENDS

    def download(self, builder: Builder, cases: Sequence[Case]) -> None:
        super().download(builder, cases)
        self._manifests_of(builder)

    def target(self, builder: Builder, case: Case, side: str) -> Target:
        unsupported.refuse(case)
        if case.benchmark.python:
            self.context.notes.append(f"`python` has no effect on {case.name}, in a browser.")
        target = super().target(builder, case.with_settings(python=None), side)
        unsupported.refuse(target.case)  # with what the model has shown
        _program()  # its lack is told before any download
        folder = package.find(builder, case, self._manifests_of(builder))
        target = replace(target, package=folder)
        _runtime(target)  # a package that cannot serve fails even where nothing has changed
        return target

    def unchanged(self, diff: Diff, cases: Sequence[Case]) -> list[Case]:
        """Only a built side shows which package it has."""
        return []

    def are_same(self, base: Target, head: Target) -> bool:
        return package.are_same(_files(base), _files(head)) and super().are_same(base, head)

    def share_runtime(self, base: Target, head: Target) -> bool:
        """Neither runs on the onnxruntime that the project's Python requirements name."""
        return False

    def holds_state(self, base: Target, head: Target) -> bool:
        """A soak would take the work of the browser's compiler for a leak."""
        return False

    def cover(self, given: Sequence[Sides]) -> list[Sides | tuple[str, str]]:
        """Which nodes run depends only on the inputs, and a native session tells that sooner."""
        return Model(self.context).cover(given)

    def expect(self, target: Target, rounds: int) -> None:
        """Its workers have launchers of their own."""

    def job(self, target: Target) -> dict[str, Any]:
        job, (model, *weights) = super().job(target), target.files
        names = {os.path.relpath(file, model.parent): str(file) for file in weights}
        own = {"program": _program(), "cpus": job["cpus"], "weights": names}
        return job | {"browser": own | _runtime(target)}

    @contextlib.contextmanager
    def worker(self, target: Target) -> Iterator[Worker]:
        """With a launcher of its own, whose process group takes the whole browser with it."""
        with contextlib.ExitStack() as cleanup:
            made = tempfile.TemporaryDirectory(dir=self.context.scratch, ignore_cleanup_errors=True)
            variables = environment.for_models() | {"TMPDIR": cleanup.enter_context(made)}
            variables.pop("PYTHONPATH", None)  # it is meant for the user's code
            with target.blamed():
                launcher = Launcher(None, KIND, env=variables)
                cleanup.callback(launcher.close)
                launcher.wait_until_ready()
            timeout, blame = target.case.benchmark.timeout, (target.side, target.root)
            worker = Worker(launcher, timeout, "model", CRASH, blame)
            cleanup.callback(worker.close)
            cleanup.callback(lambda: kill_descendants(worker.pid) if worker.is_open else None)
            worker.family = Family(worker.pid)
            yield worker

    @contextlib.contextmanager
    def sampler(self, target: Target, **wishes: Any) -> Iterator[Sampler]:
        with super().sampler(target, **wishes) as sampler:
            # Stopping a whole browser takes milliseconds, which would blur the slices.
            if target.case.provider == WEB_WASM and (whole := sampler.worker.family):
                page = sampler.worker.ask("locate_page")["pid"]
                whole.send(signal.SIGCONT)
                sampler.worker.family = OnlyChild(whole.parent, page)
                sampler.worker.family.stop()
            yield sampler

    def play(self, targets: Sequence[Target], samplers: list[Sampler], plan: Schedule) -> list[Run]:
        """Browsers are dear to start, so each pair must be precise: the slices are fine ones."""
        case, call = targets[0].case, max(sampler.call for sampler in samplers)
        can_slice = case.provider == WEB_WASM and sys.platform == "linux" and samplers[1:]
        if not can_slice or plan.kept > 1 or "profile" in samplers[0].job:
            return super().play(targets, samplers, plan)
        # Each call is many paired turns, so the fewest will do.
        turns.take_in_slices(samplers, schedule.plan(call, 0.0, case).turns, SLICE)
        return list(map(self.result, targets, samplers))

    def has_room(self, loaded: Sampler, target: Target, growth: int) -> bool:
        """Beside the runtime's heap, a browser holds the model's files while it loads them."""
        return super().has_room(loaded, target, growth + BROWSER_MEMORY + 2 * target.size)

    def _manifests_of(self, builder: Builder) -> dict[str, str]:
        if (label := builder.side.label) not in self._manifests:
            self._manifests[label] = package.manifests(builder.side)
        return self._manifests[label]


def _program() -> str:
    if not (found := next(filter(None, map(shutil.which, PROGRAMS)), None)):
        raise BenchmarkError(
            f"There is no browser on the PATH by any of the names {', '.join(PROGRAMS)}. "
            "Install one, as with `apt-get install chromium`."
        )
    return os.path.abspath(found)


def _files(target: Target) -> list[Path]:
    assert target.package
    return package.files(target.package, BROWSER_BACKENDS[target.case.provider])


def _runtime(target: Target) -> dict[str, Any]:
    assert target.package
    return {
        "version": package.version(target.package),
        "backend": BROWSER_BACKENDS[target.case.provider],
        "files": list(map(str, _files(target))),
    }
