"""Builds two sides of a repository, and decides what each case needs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from bot.build.builder import normal_path
from bot.build.checkouts import Commit, Side, changed_paths
from bot.build.runtime_pins import changed_pins
from bot.build.target import Subject, provably_same
from bot.compare.baseline import Baseline
from bot.compare.plan import Lineup
from bot.compare.workspace import Workspace
from bot.config import Case
from bot.errors import BenchmarkError
from bot.process.sampler import blaming
from bot.workloads.onnx.unchanged import untouched
from bot.workloads.parts import parts
from bot.workloads.testbed import Bench, Match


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
        self._base, self._head = Baseline(workspace, base, head), workspace.builder(head)
        changed = changed_paths(base, head)
        self._changed_pins = changed_pins(
            base, head, changed, workspace.config_path, workspace.config.run.pins
        )
        pythons = {_named_python(case) for case in cases}.intersection(changed)
        self._changed_pythons = base.mirror.modes(base.label, "--", *pythons) if pythons else {}
        models = {
            case.name: normal_path(case.benchmark.model) for case in filter(self._may_skip, cases)
        }
        same = untouched(models.values(), base, head, changed)
        self._untouched = [case for case in cases if models.get(case.name) in same]
        self._cases = [case for case in cases if models.get(case.name) not in same]

    def download(self) -> list[str]:
        # Both at once: most of the time goes to git inflating the models.
        self._workspace.resources.progress("Checking out", 0.0)
        with ThreadPoolExecutor() as pool:
            base = pool.submit(self._base.builder.download, map(self._base.recipe, self._cases))
            return self._head.download(case.benchmark for case in self._cases) + base.result()

    def line_up(self, bench: Bench) -> Lineup:
        self.download()
        lineup = Lineup(self._cases)
        for case in self._untouched:
            lineup.add_identical(case)
        for index, case in enumerate(self._cases):
            self._workspace.resources.progress(f"Preparing {case.name}", index / len(self._cases))
            with lineup.failing(case):
                self._place_parts(case, lineup, bench)
        for name in self._base.removed:
            lineup.add_removed(name, "the config no longer has it")
        return lineup

    def _may_skip(self, case: Case) -> bool:
        settings = case.benchmark
        has_new_runtime = self._changed_pins or _named_python(case) in self._changed_pythons
        must_look = self._always_measure or has_new_runtime or settings.setup
        is_one_model = case.is_model and not settings.may_have_parts
        return is_one_model and not must_look and self._base.has_same_settings(case)

    def _place_parts(self, case: Case, lineup: Lineup, bench: Bench) -> None:
        earlier = self._base.part_names(case)
        with blaming("head"):
            present = parts(self._head, case, case.benchmark)
        for part in present:
            with lineup.failing(part):
                self._place(case, part, lineup, bench)
        for name in sorted(earlier - {part.name for part in present}):
            lineup.add_removed(name, "the head has no such model or stored case")

    def _place(self, whole: Case, case: Case, lineup: Lineup, bench: Bench) -> None:
        try:
            base: Subject | BenchmarkError | None = self._base.subject(whole, case)
        except BenchmarkError as error:
            base = error
        with blaming("head"):
            head = self._head.subject(case.benchmark, case.runtime)
        if base is None:
            lineup.add_new(case, head, f"New: the base has no such {case.benchmark.kind}.")
            return
        obstacle = self._obstacle(case, base, head, bench) if isinstance(base, Subject) else base
        if obstacle:
            lineup.add_failure(case, obstacle)
        elif isinstance(base, Subject) and self._needs_pairs(case, base, head):
            may_be_new = not (case.is_model or self._base.should_have(case))
            lineup.matches.append(Match(case, base, head, may_be_new))
            return
        else:
            lineup.add_identical(case, is_measured=self._always_measure)
        if self._always_measure:
            lineup.alone.append((case, head))
        elif not obstacle and (case.stored or not self._base.has_same_settings(case)):
            lineup.untried.append((case, head))

    def _needs_pairs(self, case: Case, base: Subject, head: Subject) -> bool:
        """A new limit is measured even on the same model, to tell if the base breaks it already."""
        return not (self._base.has_limits_of(case) and provably_same(base, head))

    def _obstacle(
        self, case: Case, base: Subject, head: Subject, bench: Bench
    ) -> BenchmarkError | None:
        """Why comparing these two could not show the change."""
        overwritten = (
            case.is_model and base.model.samefile(head.model) and base.written != head.written
        )
        shared = base.model == head.model and self._base.builder is not self._head
        if overwritten or (shared and base.python == head.python):
            return BenchmarkError(
                "Both sides would load the same file, so no change could show. "
                "`model` must be a path inside the repository."
            )
        if (python := _named_python(case)) in self._changed_pythons and base.python == head.python:
            return BenchmarkError(
                f"The interpreter {python} changed, but both sides would run the same one. "
                'With any `setup`, even setup = "true", each side has its own.'
            )
        if self._changed_pins and _share_runtime(case, base, head, bench):
            return BenchmarkError(
                f"The onnxruntime requirement changed in {', '.join(self._changed_pins)}, but both "
                "sides would run on the same installation. Set `python` to an interpreter that "
                '`setup` makes in each checkout: python = ".venv/bin/python". '
                "If other files decide the runtime, list them in `pins` under [run]."
            )
        return None


def _named_python(case: Case) -> str:
    return normal_path(case.benchmark.interpreter(case.runtime) or "")


def _share_runtime(case: Case, base: Subject, head: Subject, bench: Bench) -> bool:
    if case.is_model and base.python == head.python:
        return True
    folder = bench.runtime_folder(case, head)
    return bool(folder) and folder == bench.runtime_folder(case, base)
