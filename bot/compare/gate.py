"""Holds a proposal to its base's thresholds and limits, and lists what it tried to change."""

from dataclasses import replace
from typing import Any

from bot import config
from bot.build.checkouts import Commit
from bot.compare.workspace import Workspace
from bot.config.loosening import describe, loosened_keys
from bot.results.findings import Verdict
from bot.results.report import Report
from bot.words import name

TABLES = ("thresholds", "limits")


def hold(workspace: Workspace, base: Commit, head: Commit) -> list[str]:
    """Changes the workspace's cases. A threshold that the head makes stricter applies at once."""
    before, after = workspace.config_at(base), workspace.config_at(head) or workspace.config
    if before is None and base.read(workspace.config_path):
        return ["The base's config is not valid, so its thresholds could not be applied."]
    if before is None or before == after:
        return []
    earlier = {case.name: case for case in config.expand(before)}
    of_benchmark = {case.own.name: case for case in earlier.values()}

    def on_base(case: config.Case) -> config.Case | None:
        same_case = (earlier.get(known) for known in case.names)
        same_benchmark = (of_benchmark.get(n) for n in (case.own.name, *case.own.former_names))
        return next(filter(None, [*same_case, *same_benchmark]), None)

    workspace.cases = [_held(case, on_base(case)) for case in workspace.cases]
    changes: list[str] = []
    present: set[str] = set()
    for case in config.expand(after):
        if old := on_base(case):
            present.update({old.name} & {*case.names})  # one case stands in for no more than one
            changes += describe(case, old)
    changes += [_removal(case) for case in earlier if case not in present]
    if after.run.budget < before.run.budget:
        changes.append("It lowers `budget` under `[run]`.")
        run = workspace.config.run.model_copy(update={"budget": before.run.budget})
        workspace.config = workspace.config.model_copy(update={"run": run})
    if after.run.pins != before.run.pins:
        changes.append("It changes `pins` under `[run]`.")
    return list(dict.fromkeys(changes))


def told(report: Report, changes: list[str]) -> Report:
    """A case can also go with the config untouched: a model of a folder, or a harness's result."""
    removed = [_removal(finding.benchmark) for finding in report.with_verdict(Verdict.REMOVED)]
    return replace(report, gate_changes=list(dict.fromkeys(changes + removed)))


def _removal(case: str) -> str:
    return f"It removes {name(case)}."


def _held(case: config.Case, old: config.Case | None) -> config.Case:
    if old is None or case.retired:
        return case
    values: dict[str, Any] = {key: dict(getattr(case.benchmark, key)) for key in TABLES}
    # Stricter ones wait too: a limit that the base breaks as well raises no alert.
    values["limits"] |= old.benchmark.limits
    for key, metric, value in loosened_keys(case.benchmark, old.benchmark):
        if not metric:
            values[key] = value
        elif metric in getattr(old.benchmark, key):
            values[key][metric] = value
        else:
            del values[key][metric]
    own = {key: getattr(old.own, key) | getattr(case.own, key) for key in TABLES}
    case = replace(case, proposed=case.benchmark if "quality" in values else None)
    return replace(case.with_settings(**values), own=case.own.model_copy(update=own))
