"""Compare two commits, a commit with the working tree, or two model files."""

from collections.abc import Sequence
from pathlib import Path

from bot import config
from bot.build.checkouts import Commit, Side
from bot.compare.files import line_up_files
from bot.compare.measure import measure
from bot.compare.planner import Comparison
from bot.compare.workspace import Workspace
from bot.errors import UsageError
from bot.process.resources import Resources
from bot.results.matrix import Job
from bot.results.report import Report
from bot.workloads.testbed import Bench


def compare_revisions(workspace: Workspace, base: str | None, head: str | None) -> Report:
    base_side = workspace.commit(workspace.resolve(base) if base else workspace.merge_base())
    head_side = workspace.commit(workspace.resolve(head)) if head else workspace.working_tree()
    return compare(workspace, base_side, head_side, workspace.cases)


def download(workspace: Workspace, base: Commit, head: Side) -> list[str]:
    """All that `compare` could need of the remote. Says what could not be had."""
    return Comparison(workspace, base, head, workspace.cases).download()


def compare(
    workspace: Workspace,
    base: Commit,
    head: Side,
    cases: Sequence[config.Case],
    always_measure: bool = False,
) -> Report:
    resources = workspace.resources
    bench = Bench(resources.launchers, resources.scratch)
    lineup = Comparison(workspace, base, head, cases, always_measure).line_up(bench)
    labels = workspace.config_path, base.label, head.label
    return measure(
        lineup, bench, workspace.config.run.budget, resources.progress, labels, workspace.job
    )


def compare_files(
    resources: Resources,
    base: Path,
    head: Path,
    config_file: Path | None,
    only: Sequence[str],
    job: Job,
) -> Report:
    """A config is optional. Its benchmarks lend their settings, whatever model they name."""
    if config_file:
        settings = config.read(config_file)
    else:
        own = config.Benchmark.model_construct(name=head.stem, model=str(head))
        settings = config.Config.model_construct(benchmark=[own])
    cases = [case for case in config.expand(settings, only) if case.is_model]
    if not cases:
        raise UsageError(f"{config_file} has no model's settings to lend. Leave --config out.")
    cases, job = config.assign(cases, only, job)
    lineup = line_up_files(cases, base, head)
    bench = Bench(resources.launchers, resources.scratch)
    labels = str(config_file or ""), str(base), str(head)
    return measure(lineup, bench, settings.run.budget, resources.progress, labels, job)
