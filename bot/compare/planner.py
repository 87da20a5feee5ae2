"""Builds the sides, and decides what each case needs."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from bot import git
from bot.build.builder import Builder
from bot.build.target import Target
from bot.compare import plan
from bot.compare.baseline import Baseline
from bot.compare.plan import Alone, Entry, Paired, Plan
from bot.config import Case, serving
from bot.errors import BenchmarkError, MissingFileError, MissingPartError, ServingError
from bot.results.findings import failure
from bot.workloads.registry import Workloads

REFERENCE = "the reference"


@dataclass(frozen=True)
class Planner:
    workloads: Workloads
    head: Builder
    baseline: Baseline | None = None
    always_measure: bool = False
    """A head that needs no comparison is still measured alone."""
    with_references: bool = False

    def download(self, cases: Sequence[Case]) -> list[str]:
        """Says what could not be had."""
        unchanged = self._unchanged(cases := self._of_head(cases))
        return self._download([case for case in cases if case.name not in unchanged])

    def plan(self, cases: Sequence[Case]) -> Plan:
        unchanged = self._unchanged(cases := self._of_head(cases))
        entries = [each for c in cases if c.name in unchanged for each in plan.identical(c)]
        self._download(cases := [case for case in cases if case.name not in unchanged])
        built: list[Entry] = []
        for index, case in enumerate(cases):
            self.workloads.context.progress(f"Preparing {case.name}", index / len(cases))
            built += _or_failure(case, self._entries(case))
        return Plan.of([*entries, *built])

    def _of_head(self, cases: Sequence[Case]) -> Sequence[Case]:
        return list(map(self.baseline.head_case, cases)) if self.baseline else cases

    def _unchanged(self, cases: Sequence[Case]) -> set[str]:
        if not (base := self.baseline) or not base.diff or self.always_measure:
            return set()
        known = (case for case in cases if base.has_run(case) and not base.has_new_runtime(case))
        groups = self.workloads.by_kind(known)
        return {c.name for workload, own in groups for c in workload.unchanged(base.diff, own)}

    def _download(self, cases: Sequence[Case]) -> list[str]:
        self.workloads.context.progress("Checking out", 0.0)
        if not (base := self.baseline):
            return []
        # Both at once: most of the time goes to git inflating the models.
        with ThreadPoolExecutor() as pool:
            of_base = pool.submit(self.workloads.download, base.builder, map(base.case, cases))
            return self.workloads.download(self.head, cases) + of_base.result()

    def _entries(self, case: Case) -> Iterator[Entry]:
        workload, earlier = self.workloads.of(case), set()
        if base := self.baseline:
            # Building it meets any error again.
            with contextlib.suppress(BenchmarkError), base.builder.building("base"):
                earlier = {part.name for part in workload.parts(base.builder, base.case(case))}
        with self.head.building("head" if base else ""):
            parts = workload.parts(self.head, case)
        for part in parts:
            yield from _or_failure(part, self._compared(part, base) if base else self._alone(part))
        for name in sorted(earlier - {part.name for part in parts}):
            yield plan.removed(name, "the head has no such model or stored case")

    def _alone(self, case: Case) -> Iterator[Entry]:
        target, reference = self._target(self.head, case, ""), None
        if self.with_references and case.reference:
            reference = replace(self._target(self.head, case.reference, ""), side=REFERENCE)
        yield Alone(target, reference)

    def _compared(self, case: Case, baseline: Baseline) -> Iterator[Entry]:
        base, error, workload = None, None, self.workloads.of(case)
        try:
            base = self._base(case, baseline)
        except BenchmarkError as found:
            error = found
        head = self._target(self.head, case, "head")
        alone = Alone(replace(head, side=""), has_base=True, is_timed=self.always_measure)
        try:
            if isinstance(error, ServingError):
                plain = baseline.case(case).with_settings(session_options={}, libraries=[])
                base = self._like_head(self._target(baseline.builder, plain, "base"), head, error)
            elif error:
                raise error
            if not base:
                self._require_committed(head)
                yield from plan.added(head, f"New: the base has no such {case.benchmark.kind}.")
                return
            baseline.require_difference(workload, base, head)
        except BenchmarkError as obstacle:
            yield failure(case.name, obstacle)
            yield from [alone] if self.always_measure else []
            return
        base = self._runnable(base, head)
        # A new limit is measured even on the same model, to tell if the base breaks it already.
        is_alike = baseline.has_limits_of(case) and not serving.edits(base.case, head.case)
        if not (is_alike and workload.are_same(base, head)):
            yield Paired(base, head, may_be_new=not (base.files or baseline.should_have(case)))
            return
        yield from plan.identical(case, is_measured=self.always_measure)
        if self.always_measure or case.stored or case.part or not baseline.has_run(case):
            yield alone

    def _base(self, case: Case, baseline: Baseline) -> Target | None:
        """None if it is new."""
        case = baseline.case(case)
        if case.runtime and case.runtime not in case.benchmark.runtimes:
            return None
        try:
            return self._target(baseline.builder, case, "base")
        except (MissingFileError, MissingPartError) as error:
            if isinstance(error, MissingFileError) and baseline.should_have(case):
                raise
        return None

    def _runnable(self, base: Target, head: Target) -> Target:
        """A change that repairs the base's settings is compared on its own."""
        if not serving.edits(base.case, head.case):
            return base
        try:
            self.workloads.of(base.case).try_once(base)
        except BenchmarkError as error:
            return self._like_head(base, head, error)
        return base

    def _like_head(self, base: Target, head: Target, error: BenchmarkError) -> Target:
        self.workloads.context.notes.append(
            f"The base cannot run {head.case.name} with its own settings, so both sides "
            f"have the head's. {error}"
        )
        return replace(base, case=serving.served_like(base.case, head.case))

    def _target(self, builder: Builder, case: Case, side: str) -> Target:
        with builder.building(side):
            return self.workloads.of(case).target(builder, case, side)

    def _require_committed(self, head: Target) -> None:
        """An ignored file is on no commit, so it would count as new for ever."""
        for path in (os.path.relpath(file, self.head.checkout) for file in head.files[:1]):
            if git.Repo(self.head.checkout).ignores(path):
                raise BenchmarkError(
                    f"On base: There is no file {path}, as git ignores it. "
                    "Commit it, or make it with `setup`."
                )


def _or_failure(case: Case, entries: Iterator[Entry]) -> list[Entry]:
    """An error is that case's failure, and the others go on."""
    try:
        return list(entries)
    except BenchmarkError as error:
        return [failure(case.name, error)]
