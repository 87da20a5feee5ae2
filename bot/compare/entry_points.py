"""The ways to measure: two commits, a commit and the working tree, one side, or two files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bot import config, git
from bot.build.builder import Builder
from bot.build.checkouts import Commit, Diff, Side, WorkingTree
from bot.compare import retired
from bot.compare.baseline import Baseline
from bot.compare.measure import Executor
from bot.compare.plan import Plan
from bot.compare.planner import Planner
from bot.compare.workspace import Workspace
from bot.config import Case, name_lookup, serving
from bot.errors import UsageError
from bot.explain import cause_wording
from bot.process.scratch_and_launchers import Resources
from bot.results.findings import Finding
from bot.results.matrix import Job
from bot.results.report import Report
from bot.workloads.registry import Workloads


def compare_revisions(workspace: Workspace, base: str | None, head: str | None) -> Report:
    base_side = workspace.commit(workspace.resolve(base) if base else workspace.merge_base())
    head_side = workspace.commit(workspace.resolve(head)) if head else workspace.working_tree()
    choose_cases(workspace, base_side, head_side)
    return compare(workspace, base_side, head_side, workspace.cases)


def choose_cases(workspace: Workspace, base: Commit, head: Side) -> None:
    """For a proposal: those of its config, and the base's that it drops."""
    before, after = workspace.config_at(base), workspace.config_at(head) or workspace.config
    workspace.choose_cases(retired.cases(before, after, workspace.config))


def download(workspace: Workspace, base: Commit, head: Side) -> list[str]:
    """All that `compare` could need of the remote. Says what could not be had."""
    return planner(workspace, base, head, workspace.cases).download(workspace.cases)


def compare(
    workspace: Workspace, base: Commit | None, head: Side, cases: Sequence[Case], **options: bool
) -> Report:
    """With no base, the head is measured alone. `options` are those of the planner."""
    made = planner(workspace, base, head, cases, **options)
    labels = workspace.config_path, base.label if base else None, head.label
    budget, planned = workspace.config.run.budget, made.plan(cases)
    report = Executor(made.workloads).report(planned, cases, labels, budget, workspace.job)
    return retired.told(_with_edits(report, planned), cases)


def _with_edits(report: Report, planned: Plan) -> Report:
    """Each slowdown names the settings that differed between its sides."""
    bases = {sides.head.case.name: sides.base.case for sides in planned.paired}
    owner = name_lookup.ownership([sides.head.case for sides in planned.paired])

    def told(finding: Finding) -> Finding:
        case = owner(finding.benchmark) if finding.is_slowdown else None
        if not case or not (edits := serving.edits(bases[case.name], case)):
            return finding
        finding = replace(finding, edits=edits)
        return replace(finding, why=cause_wording.why(finding))

    return replace(report, findings=list(map(told, report.findings)))


def run(
    workspace: Workspace, side: Side, cases: Sequence[Case] = (), with_references: bool = False
) -> Report:
    """Without `cases`, all those of the workspace."""
    return compare(workspace, None, side, cases or workspace.cases, with_references=with_references)


def planner(
    workspace: Workspace, base: Commit | None, head: Side, cases: Sequence[Case], **options: bool
) -> Planner:
    baseline = Baseline.of(workspace, Diff(base, head), cases) if base else None
    return Planner(Workloads(workspace.resources), workspace.builder(head), baseline, **options)


def compare_files(
    resources: Resources,
    base: Path,
    head: Path,
    config_file: Path | None,
    only: Sequence[str],
    job: Job,
) -> Report:
    """A config's models lend their settings, and its paths start at the current folder."""
    if config_file:
        settings = config.read(config_file)
    else:
        own = config.Benchmark.model_construct(name=head.stem, model=str(head))
        settings = config.Config.model_construct(benchmark=[own])
    if not (cases := config.of_models(config.expand(settings, only))):
        raise UsageError(f"{config_file} has no model's settings to lend. Leave --config out.")
    cases, job = config.assign(cases, only, job)
    cases = [case.with_settings(model=str(head), setup=None) for case in cases]
    before = {case.own.name: case.with_settings(model=str(base)).benchmark for case in cases}
    here, workloads = Path.cwd(), Workloads(resources)
    builder = Builder(WorkingTree(git.Repo(here), None), here, here, "Correct the path.")
    planned = Planner(workloads, builder, Baseline(builder, before)).plan(cases)
    labels = str(config_file or ""), str(base), str(head)
    return Executor(workloads).report(planned, cases, labels, settings.run.budget, job)
