"""Opens a model in a worker, on the CPU or a GPU, and times it."""

import contextlib
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from bot.build.target import Target
from bot.config import CPU
from bot.config.cases import PATH
from bot.errors import BenchmarkError
from bot.formats import onnx_model
from bot.process import turns
from bot.process.schedule import Schedule
from bot.process.turns import Sampler
from bot.process.worker import Worker
from bot.results.evidence import Pair, Run
from bot.workloads.in_worker import InWorker
from bot.workloads.onnx import edited_copies, session_settings
from bot.workloads.onnx.inspection import Inspector
from bot.workloads.shared_context import Context

CRASH = (
    "The worker crashed with {}. Run the model in ONNX Runtime alone to see why; "
    "if it needs particular inputs, set `ranges`."
)


class Sessions(InWorker):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.inspectors = defaultdict[str, Inspector](lambda: Inspector(context.scratch))
        self._feeds: dict[object, str] = {}
        self._checked: set[object] = set()
        self._short_contexts: set[str] = set()
        self._seed = random.getrandbits(31)

    def expect(self, target: Target, rounds: int) -> None:
        if target.python is None and not target.case.on_nvidia:
            self.context.launchers.start(None, rounds)

    def next_round(self) -> None:
        self.context.launchers.next_round()

    def worker(self, target: Target) -> contextlib.AbstractContextManager[Worker]:
        with target.blamed():
            # Some builds start CUDA when they are imported, and CUDA does not survive a fork.
            launcher = self.context.launchers.get(target.python, not target.case.on_nvidia)
        timeout, blame = target.case.benchmark.timeout, (target.side, target.root)
        return contextlib.closing(Worker(launcher, timeout, "model", CRASH, blame))

    def pair(self, base: Target, head: Target, index: int) -> Pair:
        self._seed = random.getrandbits(31)  # anew, or every pair would replay the same few draws
        return super().pair(base, head, index)

    @contextlib.contextmanager
    def sampler(self, target: Target, **wishes: Any) -> Iterator[Sampler]:
        session = session_settings.describe(target, self.context.cpus, self.context.scratch)
        job = self.job(target) | session | {"seed": self._seed}
        if target.case.stored:
            job["feed"] = self._feed(target, job)
        if target.case.path and not job["hints"]:  # a path has the sizes of its case
            job["hints"] = self.habits[PATH.sub("", target.case.name)].shapes.get(target.side, {})
        with contextlib.ExitStack() as cleanup:
            outline = onnx_model.outline(target.files[0])
            if target.side and outline and outline.draws:
                job["model"] = str(edited_copies.seeded(target, self._seed, self.context.scratch))
            sampler = self._start(target, job | wishes, cleanup)
            yield sampler
            if target.side and "profile" not in wishes:  # once it has been measured
                self.inspectors[target.case.name].visit(target.side, sampler)

    def _start(self, target: Target, job: dict[str, Any], cleanup: contextlib.ExitStack) -> Sampler:
        """Where the usual sizes fail and others may run, a fresh worker gets those."""
        name, worker = target.case.name, cleanup.enter_context(self.worker(target))
        job = job | {"has_short_context": name in self._short_contexts}
        try:
            return Sampler(worker, job)
        except BenchmarkError as error:
            if not worker.is_open or type(error) is not BenchmarkError:
                raise
            if target.case.phases:
                if job["has_short_context"] or job["generate"]["prompt_tokens"]:
                    raise
                self._short_contexts.add(name)
                instead = "its prompt was shortened by the number of new tokens"
            elif job["hints"] or job["feed"]:
                raise
            elif shapes := worker.ask("guess_shapes", job=job)["shapes"]:
                job["hints"] = self.habits[name].shapes[target.side] = shapes
                instead = f"it was fed {shapes}"
            else:
                raise
        worker.close()
        sampler = self._start(target, job, cleanup)
        if not (target.case.path and "profile" in job):  # few of the paths that are tried are timed
            self.context.notes.append(
                f"{name} does not run on the usual sizes, so {instead}. "
                "If production differs, set `dims` or `shapes`."
            )
        return sampler

    def play(self, targets: Sequence[Target], samplers: list[Sampler], plan: Schedule) -> list[Run]:
        case = targets[0].case
        for sampler in samplers if case.round else ():
            sampler.worker.ask("rewind")  # so that a sample's index is its place in the round
        # A device works on for a stopped process.
        if plan.slice and samplers[1:] and case.provider == CPU:
            turns.take_in_slices(samplers, plan.turns, plan.slice)
            return list(map(self.result, targets, samplers))
        return super().play(targets, samplers, plan)

    def _feed(self, target: Target, job: dict[str, Any]) -> str:
        """The base is not held to outputs that the head stores, even when it takes its place."""
        from bot.workloads.stored import feeds  # numpy takes 0.1 s to import

        case = target.case
        key = case.stored, target.files, target.python, case.provider
        check = case.own.name, case.part, case.provider, case.runtime  # once for all its sizes
        checks = target.side != "base" and check not in self._checked
        if checks or key not in self._feeds:
            with self.worker(target) as worker:
                self._feeds[key] = feeds.for_model(target, worker, job, self.context, checks)
            self._checked |= {check} if checks else set()
        return self._feeds[key]
