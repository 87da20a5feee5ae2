"""A Python function of the user's, which returns the callable to time."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from bot.build.builder import Builder, require_file
from bot.build.target import Target
from bot.config import Case
from bot.process import family, schedule
from bot.process.launchers import Launcher
from bot.process.turns import Sampler
from bot.process.watchdog import kill_descendants
from bot.process.worker import Worker
from bot.results.profile import Graph, Profile
from bot.results.stacks import Stacks, Subject
from bot.workloads.in_worker import InWorker
from bot.workloads.profiling import lines, sessions
from bot.workloads.shared_context import Context
from bot.workloads.stored import discovery
from bot.workloads.user_code import UserCode

CRASH = "The function crashed with {}. The log has its output."


class Function(UserCode, InWorker):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._graphs: dict[str, Graph] = {}
        """By side, of the sessions that were profiled last."""

    def accepts(self, case: Case) -> bool:
        return bool(case.benchmark.function)

    def download(self, builder: Builder, cases: Sequence[Case]) -> None:
        super().download(builder, cases)
        discovery.download(builder, cases)

    def parts(self, builder: Builder, case: Case) -> list[Case]:
        return discovery.wanted(case, discovery.parts(case, "", discovery.inputs(builder, case)))

    def target(self, builder: Builder, case: Case, side: str) -> Target:
        path = (case.benchmark.function or "").rpartition(":")[0]
        require_file(builder.workdir(case.benchmark).root / path, path)
        return builder.target(case, side)

    def holds_state(self, base: Target, head: Target) -> bool:
        return True

    def has_stacks(self, case: Case) -> bool:
        return True

    def stacks(self, base: Target, head: Target, subject: Subject) -> list[Stacks]:
        return lines.stacks(self, base, head, subject)

    def profiles(self, base: Target, head: Target, again: bool = False) -> list[Profile]:
        found = sessions.profiles(self, base, head)
        self._graphs = {base.side: found[0][1], head.side: found[1][1]}
        return [profile for profile, _ in found]

    def graph(self, target: Target) -> Graph:
        return self._graphs[target.side]

    def settle(self, samplers: list[Sampler]) -> None:
        super().settle(samplers)
        helpers = [sampler.worker.ask("helpers") for sampler in samplers]
        has_children = any(own["children"] for own in helpers) or any(
            sampler.worker.processes()[1:] for sampler in samplers
        )
        if has_children or any(own["threads"] for own in helpers):
            for sampler in samplers:
                sampler.forget_waits()
        if has_children:
            calls = schedule.watched_calls(max(sampler.call for sampler in samplers))
            for sampler in samplers:
                sampler.worker.ask_watched(watch := family.PeakWatch(), "time", calls=calls)
                largest = family.largest_peak(sampler.worker.processes())
                sampler.family_peak = max(watch.peak, largest)

    @contextlib.contextmanager
    def sampler(self, target: Target, **wishes: Any) -> Iterator[Sampler]:
        settings = target.case.benchmark
        job: dict[str, Any] = {"function": settings.function, "feed": "", "fed": {}}
        job |= self.job(target) | wishes
        with contextlib.ExitStack() as cleanup:
            with target.blamed():
                job["feed"] = job["feed"] or self._feed(target.case)
                # An interpreter of its own, so that no two share a layout or a hash seed.
                options: dict[str, Any] = {"cwd": target.root, "env": self.environment(target)}
                launcher = Launcher(
                    target.python, job.get("worker", "function:Function"), **options
                )
                cleanup.callback(launcher.close)
                launcher.wait_until_ready()
            blame = target.side, target.root
            worker = Worker(launcher, settings.timeout, "function", CRASH, blame)
            cleanup.callback(worker.close)
            cleanup.callback(lambda: kill_descendants(worker.pid) if worker.is_open else None)
            worker.family = family.Family(worker.pid)
            sampler = Sampler(worker, job)
            worker.family.adopt_strays()
            if not self.is_checked(target):
                worker.ask("log_imports")
                with target.blamed():
                    self.check_imports(target)
            yield sampler

    def _feed(self, case: Case) -> str:
        if not case.stored:
            return ""
        from bot.workloads.stored import feeds  # numpy takes 0.1 s to import

        return feeds.for_function(case.stored, self.context.scratch)
