"""Holds a proposal to its base's thresholds and limits, and lists what it tried to change."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bot import config, units
from bot.config.cases import DEFINING_KEYS, GATED_BY_DEFAULT
from bot.flows.workspace import Workspace
from bot.measure.checkouts import Commit
from bot.model.findings import Verdict
from bot.model.metrics import METRICS
from bot.model.report import Report
from bot.render.words import name

TABLES = ("thresholds", "limits")
SWEPT = ("provider", "threads", "dims", "rows")

Loosened = tuple[str, str, Any]
"""A key, the metric if the key is a table, and the base's value."""


def hold(workspace: Workspace, base: Commit, head: Commit) -> list[str]:
    """Changes the workspace's cases. What the head makes stricter applies at once."""
    before, after = workspace.config_at(base), workspace.config_at(head)
    if before is None or after is None or before == after:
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
        present.update(case.names)
        if old := on_base(case):
            changes += _describe(case, old)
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
    if old is None:
        return case
    values: dict[str, Any] = {key: dict(getattr(case.benchmark, key)) for key in TABLES}
    for key, metric, value in _loosened(case.benchmark, old.benchmark):
        if not metric:
            values[key] = value
        elif metric in getattr(old.benchmark, key):
            values[key][metric] = value
        else:
            del values[key][metric]
    own = {key: getattr(old.own, key) | getattr(case.own, key) for key in TABLES}
    return replace(
        case,
        benchmark=case.benchmark.model_copy(update=values),
        own=case.own.model_copy(update=own),
    )


def _loosened(new: config.Benchmark, old: config.Benchmark) -> Iterator[Loosened]:
    if new.threshold > old.threshold:
        yield "threshold", "", old.threshold
    for metric in old.thresholds | new.thresholds:
        if _threshold(new, metric) > _threshold(old, metric):
            yield "thresholds", metric, _threshold(old, metric)
    for metric, limit in old.limits.items():
        sign = -1 if METRICS[metric].higher_is_better else 1
        if metric not in new.limits or sign * new.limits[metric] > sign * limit:
            yield "limits", metric, limit
    if old.tolerance is not None and (new.tolerance is None or new.tolerance > old.tolerance):
        yield "tolerance", "", old.tolerance
    if new.timeout < old.timeout:
        yield "timeout", "", old.timeout  # a size that is past it on both sides is skipped
    if new.budget is not None and new.budget < (old.budget or math.inf):
        yield "budget", "", old.budget  # too short a time ends as inconclusive, which passes


def _threshold(settings: config.Benchmark, metric: str) -> float:
    """Any metric may be a harness's main one, which is gated."""
    usual = settings.threshold if metric in GATED_BY_DEFAULT or settings.format else None
    return settings.thresholds.get(metric, usual) or math.inf


def _describe(case: config.Case, old: config.Case) -> Iterator[str]:
    subject, new = name(case.own.name), case.benchmark
    for key, metric, value in _loosened(new, old.benchmark):
        tables = {"thresholds": _threshold(new, metric), "limits": new.limits.get(metric)}
        wanted = tables[key] if metric else getattr(new, key)
        sizes = (_show(key, metric, size) for size in (value, wanted))
        setting = name(f"{key}.{metric}" if metric else key)
        yield f"It loosens {setting} of {subject} from {' to '.join(sizes)}."
    keys = [
        key for key in ("model", *DEFINING_KEYS) if getattr(new, key) != getattr(old.benchmark, key)
    ]
    if old.name in case.names:
        keys += [key for key in SWEPT if getattr(case, key) != getattr(old, key)]
    if keys:
        yield f"It changes what {subject} measures: {', '.join(map(name, keys))}."


def _show(key: str, metric: str, value: float | None) -> str:
    if value is None or value == math.inf:
        return "the default" if key == "budget" else "none"
    if key == "limits":
        return units.show(value, METRICS[metric].unit)
    if key in ("budget", "timeout"):
        return f"{value:g} s"
    return f"{value:g}" if key == "tolerance" else f"{value * 100:g}%"
