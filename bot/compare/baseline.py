"""What the base has of each case, by the config that it had."""

import contextlib

from bot.build.checkouts import Commit, Side
from bot.build.target import Subject
from bot.compare.workspace import Workspace
from bot.config import Benchmark, Case, Config, expand
from bot.errors import BenchmarkError, MissingModelError
from bot.process.sampler import blaming
from bot.workloads import parts


class Baseline:
    def __init__(self, workspace: Workspace, base: Commit, head: Side) -> None:
        self._repo, self.builder = workspace.repo, workspace.builder(base)
        before, after = workspace.config_at(base), workspace.config_at(head)
        self.removed = _removed(before, after, workspace) if before else []
        self._after = (after or workspace.config).settled()
        earlier = before.settled() if before else {}
        self._before: dict[str, Benchmark] = {}
        for now in workspace.config.settled().values():
            was = next(filter(None, map(earlier.get, [now.name, *now.former_names])), None)
            if was and was.kind == now.kind:
                self._before[now.name] = was
        self._models: dict[str, dict[str, str]] = {}

    def recipe(self, case: Case) -> Benchmark:
        """The base keeps its own recipe where the change is what altered it."""
        before, after = self._before.get(case.own.name), self._after.get(case.own.name)
        if before and before.recipe != (after or case.benchmark).recipe:
            return case.benchmark.model_copy(update=before.recipe)
        return case.benchmark

    def has_same_settings(self, case: Case) -> bool:
        naming = {"name": case.own.name, "former_names": case.own.former_names}
        before = self._before.get(case.own.name)
        return before is not None and vars(before) | naming == vars(case.benchmark)

    def has_limits_of(self, case: Case) -> bool:
        before = self._before.get(case.own.name)
        return case.gate.limits.items() <= (before.limits if before else {}).items()

    def should_have(self, case: Case) -> bool:
        """Whether its own config has that benchmark, with the same function or command."""
        before, now = self._before.get(case.own.name), case.benchmark
        return bool(before and (before.function, before.command) == (now.function, now.command))

    def part_names(self, case: Case) -> set[str]:
        with contextlib.suppress(BenchmarkError):  # `subject` meets it again
            return {part.name for part in parts.parts(self.builder, case, self.recipe(case))}
        return set()

    def subject(self, case: Case, part: Case) -> Subject | None:
        """None if that part is new."""
        recipe = self.recipe(case)
        with blaming("base"):
            try:
                if case.name not in self._models:
                    self._models[case.name] = parts.models(self.builder, recipe)
                model = self._models[case.name].get(part.label)
                if model is not None and (not case.runtime or case.runtime in recipe.runtimes):
                    own = recipe.model_copy(update={"model": model})
                    return self.builder.subject(own, case.runtime)
            except MissingModelError:
                if self.should_have(case):
                    raise
            self._require_watched(part.benchmark)
        return None

    def _require_watched(self, benchmark: Benchmark) -> None:
        """An ignored file is on no commit, so it would count as new for ever."""
        if benchmark.model and not benchmark.setup and self._repo.ignores(benchmark.model):
            raise BenchmarkError(
                f"There is no file {benchmark.model}, as git ignores it. "
                "Commit it, or make it with `setup`."
            )


def _removed(before: Config, after: Config | None, workspace: Workspace) -> list[str]:
    if workspace.only or before == after:
        return []
    cases = expand(after or workspace.config) + workspace.cases
    present = {name for case in cases for name in case.names}
    return [case.name for case in expand(before) if case.name not in present]
