"""The kinds of workload, and which one a case has."""

from collections.abc import Iterable

from bot.build.builder import Builder
from bot.config import Case
from bot.errors import GitError
from bot.process.scratch_and_launchers import Resources
from bot.results.grouping import grouped
from bot.workloads.browser.workload import Browser
from bot.workloads.command import Command
from bot.workloads.function import Function
from bot.workloads.harness import Harness
from bot.workloads.onnx.model import Model
from bot.workloads.shared_context import Context
from bot.workloads.workload import Workload

KINDS: list[type[Workload]] = [Harness, Command, Function, Browser, Model]
"""A case gets the first that accepts it."""


class Workloads:
    """One of each kind, for one comparison."""

    def __init__(self, resources: Resources) -> None:
        self.context = Context(resources)
        self._all = [kind(self.context) for kind in KINDS]

    def of(self, case: Case) -> Workload:
        return next(workload for workload in self._all if workload.accepts(case))

    def by_kind(self, cases: Iterable[Case]) -> list[tuple[Workload, list[Case]]]:
        return list(grouped((self.of(case), case) for case in cases).items())

    def download(self, builder: Builder, cases: Iterable[Case]) -> list[str]:
        """Says what failed. Building meets that again, and fails only the benchmarks concerned."""
        failures = []
        for workload, own in self.by_kind(cases):
            try:
                workload.download(builder, own)
            except GitError as error:
                failures.append(str(error))
        return failures

    def next_round(self) -> None:
        for workload in self._all:
            workload.next_round()
