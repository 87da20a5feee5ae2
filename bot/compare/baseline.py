"""The base of a comparison: the settings that it had, and what changed since."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.build.builder import Builder, normal_path
from bot.build.checkouts import Diff
from bot.build.target import Target
from bot.compare.workspace import Workspace
from bot.config import Benchmark, Case, serving
from bot.config.quality import replaces_stored_check
from bot.errors import BenchmarkError
from bot.results.grouping import grouped
from bot.workloads.workload import Workload


@dataclass(frozen=True)
class Baseline:
    builder: Builder
    before: dict[str, Benchmark]
    """What its own config has, by the benchmarks' present names."""
    after: dict[str, Benchmark] = field(default_factory=dict)
    diff: Diff | None = None
    """None where the sides are two files."""
    changed_pins: Sequence[str] = ()
    changed_pythons: Sequence[str] = ()

    @classmethod
    def of(cls, workspace: Workspace, diff: Diff, cases: Sequence[Case]) -> "Baseline":
        base, before, after = diff.base, *map(workspace.config_at, (diff.base, diff.head))
        earlier, matched = before.settled() if before else {}, {}
        present = workspace.config.settled()
        names = {name for now in present.values() for name in (now.name, *now.former_names)}
        gone = grouped((_subject(was), was) for was in earlier.values() if was.name not in names)
        for now in present.values():
            was = next(filter(None, map(earlier.get, [now.name, *now.former_names])), None)
            if not was and len(renamed := gone[_subject(now)]) == 1:
                was = renamed[0]  # or a new name would hide an edit to how it is served
            if was and was.has_kind_of(now):
                matched[now.name] = was
        pythons = set(map(_named_python, cases)).intersection(diff.paths)
        return cls(
            workspace.builder(base),
            matched,
            (after or workspace.config).settled(),
            diff,
            workspace.changed_pins(diff),
            list(base.mirror.modes(base.label, "--", *pythons)) if pythons else [],
        )

    def case(self, case: Case) -> Case:
        """The base's: made and served in its own way, where the change is what altered that."""
        if not (before := self._entry(case)):
            return case
        after = self._head_entry(case)
        if before.recipe != after.recipe:
            case = case.with_settings(**before.recipe)
        if replaces_stored_check(case.benchmark.quality) and before.inputs:
            case = case.with_settings(inputs=before.inputs)  # they judge both sides
        return serving.as_served_by(case, before, after)

    def head_case(self, case: Case) -> Case:
        """The config in use need not be the head's, and must not hide what the head edits."""
        before = self._entry(case)
        return serving.as_served_by(case, self._head_entry(case), before) if before else case

    def has_run(self, case: Case) -> bool:
        """Whether the base's config had it with the very same settings."""
        naming = {"name": case.own.name, "former_names": case.own.former_names}
        before = self._entry(case)
        is_alike = before and vars(before) | naming == vars(case.benchmark) | naming
        return bool(self.diff and is_alike) and not serving.edits(self.case(case), case)

    def has_limits_of(self, case: Case) -> bool:
        before = self._entry(case)
        limits = {k: v for k, v in case.benchmark.limits.items() if k in case.metrics}
        return limits.items() <= (before.limits if before else {}).items()

    def should_have(self, case: Case) -> bool:
        before = self._entry(case)
        return bool(before and before.runs_code_of(case.benchmark))

    def has_new_runtime(self, case: Case) -> bool:
        return bool(self.changed_pins) or _named_python(case) in self.changed_pythons

    def require_difference(self, workload: Workload, base: Target, head: Target) -> None:
        """Fails where comparing these two could not show the change."""
        is_one_file = base.files and base.files[0].samefile(head.files[0])
        is_shared = self.diff and self.diff.base.label != self.diff.head.label
        has_one_path = is_shared and (base.files[:1], base.python) == (head.files[:1], head.python)
        if is_one_file and (base.written != head.written or has_one_path):
            raise BenchmarkError(
                "Both sides would load the same file, so no change could show. "
                "`model` must be a path inside the repository."
            )
        python = _named_python(head.case)
        if python in self.changed_pythons and base.python == head.python:
            raise BenchmarkError(
                f"The interpreter {python} changed, but both sides would run the same one. "
                'With any `setup`, even setup = "true", each side has its own.'
            )
        if self.changed_pins and workload.share_runtime(base, head):
            raise BenchmarkError(
                f"The onnxruntime requirement changed in {', '.join(self.changed_pins)}, but both "
                "sides would run on the same installation. Set `python` to an interpreter that "
                '`setup` makes in each checkout: python = ".venv/bin/python". '
                "If other files decide the runtime, list them in `pins` under [run]."
            )

    def _entry(self, case: Case) -> Benchmark | None:
        return case.retired or self.before.get(case.own.name)

    def _head_entry(self, case: Case) -> Benchmark:
        return case.benchmark if case.retired else self.after.get(case.own.name, case.benchmark)


def _subject(benchmark: Benchmark) -> object:
    return benchmark.model, benchmark.function, benchmark.command


def _named_python(case: Case) -> str:
    return normal_path(case.benchmark.interpreter(case.runtime) or "")
