"""Builds two sides of a repository, and decides what each case needs."""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from bot.config import Benchmark, Case, Config, expand
from bot.errors import BenchmarkError, MissingModelError
from bot.flows.lineup import Lineup
from bot.flows.workspace import Workspace
from bot.measure.bench import Bench, Match
from bot.measure.building import model_path
from bot.measure.checkouts import Commit, Side, changed_paths
from bot.measure.contender import blaming
from bot.measure.model_files import Subject, provably_same
from bot.measure.pins import changed_pins
from bot.measure.untouched import is_untouched
from bot.model.findings import Finding, Verdict


class Comparison:
    """Two sides of a repository, each built by the recipe that it had."""

    def __init__(
        self,
        workspace: Workspace,
        base: Commit,
        head: Side,
        cases: Sequence[Case],
        always_measure: bool = False,
    ) -> None:
        """With `always_measure`, a head that needs no comparison is still measured alone."""
        self._workspace, self._always_measure = workspace, always_measure
        self._base, self._head = workspace.builder(base), workspace.builder(head)
        before, after = workspace.config_at(base), workspace.config_at(head)
        self._removed = _removed(before, after, workspace) if before else []
        self._before = before.settled() if before else {}
        for own in workspace.config.benchmark:
            for former in own.former_names:
                if former in self._before:
                    self._before.setdefault(own.name, self._before[former])
        self._after = (after or workspace.config).settled()
        changed = changed_paths(base, head)
        self._changed_pins = changed_pins(
            base, head, changed, workspace.config_path, workspace.config.run.pins
        )
        untouched = functools.cache(lambda model: is_untouched(model, base, head, changed))
        self._untouched: list[Case] = []
        self._cases: list[Case] = []
        for case in cases:
            is_same = self._may_skip(case) and untouched(model_path(case.benchmark))
            (self._untouched if is_same else self._cases).append(case)

    def download(self) -> list[str]:
        # Both at once: most of the time goes to git inflating the models.
        self._workspace.workshop.progress("Checking out", 0.0)
        with ThreadPoolExecutor() as pool:
            base = pool.submit(self._base.download, [self._on_base(case) for case in self._cases])
            return self._head.download(case.benchmark for case in self._cases) + base.result()

    def line_up(self, bench: Bench) -> Lineup:
        self.download()
        lineup = Lineup()
        for case in self._untouched:
            lineup.add_identical(case)
        for index, case in enumerate(self._cases):
            self._workspace.workshop.progress(f"Preparing {case.name}", index / len(self._cases))
            try:
                self._place(case, lineup, bench)
            except BenchmarkError as error:
                lineup.add_failure(case, error)
        note = "Not measured: the config no longer has it."
        lineup.findings += [
            Finding(n, "latency", Verdict.REMOVED, note=note) for n in self._removed
        ]
        return lineup

    def _may_skip(self, case: Case) -> bool:
        must_look = self._always_measure or self._changed_pins or case.benchmark.setup
        return not must_look and self._has_same_settings(case)

    def _has_same_settings(self, case: Case) -> bool:
        naming = {"name": case.own.name, "former_names": case.own.former_names}
        before = self._before.get(case.own.name)
        return before is not None and vars(before) | naming == vars(case.benchmark)

    def _place(self, case: Case, lineup: Lineup, bench: Bench) -> None:
        try:
            base: Subject | BenchmarkError | None = self._base_subject(case)
        except BenchmarkError as error:
            base = error
        with blaming("head"):
            head = self._head.subject(case.benchmark)
        obstacle = self._obstacle(case, base, head, bench) if isinstance(base, Subject) else base
        if obstacle:
            lineup.add_failure(case, obstacle)
        elif not isinstance(base, Subject):
            note = "New: the base has no such model."
            lineup.findings.append(Finding(case.name, "latency", Verdict.ADDED, note=note))
        elif provably_same(base, head):
            lineup.add_identical(case)
        else:
            lineup.matches.append(Match(case, base, head))
            return
        if self._always_measure or base is None:
            lineup.alone.append((case, head))
        elif not obstacle and not self._has_same_settings(case):
            lineup.untried.append((case, head))

    def _base_subject(self, case: Case) -> Subject | None:
        try:
            with blaming("base"):
                return self._base.subject(self._on_base(case))
        except MissingModelError:
            # An ignored file is on no commit, so it would count as new for ever.
            ignored = self._workspace.repo.ignores(case.benchmark.model)
            if case.own.name in self._before or (ignored and not case.benchmark.setup):
                raise
            return None

    def _on_base(self, case: Case) -> Benchmark:
        """The base keeps its own recipe where the change is what altered it."""
        before, after = self._before.get(case.own.name), self._after.get(case.own.name)
        if before and before.recipe != (after or case.benchmark).recipe:
            return case.benchmark.model_copy(update=before.recipe)
        return case.benchmark

    def _obstacle(
        self, case: Case, base: Subject, head: Subject, bench: Bench
    ) -> BenchmarkError | None:
        """Why comparing these two could not show the change."""
        overwritten = base.model.samefile(head.model) and base.written != head.written
        shared = base.model == head.model and self._base is not self._head
        if overwritten or (shared and base.python == head.python):
            return BenchmarkError(
                "Both sides would load the same file, so no change could show. "
                "`model` must be a path inside the repository."
            )
        if self._changed_pins and (
            base.python == head.python
            or bench.runtime_folder(case, base) == bench.runtime_folder(case, head)
        ):
            return BenchmarkError(
                f"The onnxruntime requirement changed in {', '.join(self._changed_pins)}, but both "
                "sides would run on the same installation. Set `python` to an interpreter that "
                '`setup` makes in each checkout: python = ".venv/bin/python". '
                "If other files decide the runtime, list them in `pins` under [run]."
            )
        return None


def _removed(before: Config, after: Config | None, workspace: Workspace) -> list[str]:
    if workspace.only or before == after:
        return []
    cases = expand(after or workspace.config) + workspace.cases
    present = {name for case in cases for name in case.names}
    return [case.name for case in expand(before) if case.name not in present]
