"""How the flagged benchmarks have fared on the default branch."""

import itertools
import math
from dataclasses import replace
from pathlib import Path

from bot import git
from bot.history.detect import stored_series
from bot.history.detect.detector import DIGITS
from bot.history.store import ancestors
from bot.history.store.branch import DataBranch
from bot.results.findings import worst_of_each_case
from bot.results.report import Report

COMMITS = 20
SEARCHED = 200


def with_trends(report: Report, repo: git.Repo, scratch: Path, credentials: git.Settings) -> Report:
    """Up to the report's base, from the segment that was measured last."""
    flagged = worst_of_each_case([finding for finding in report.findings if finding.is_slowdown])
    branch = DataBranch(repo, scratch / "trends", credentials)
    if not (flagged and report.base and branch.fetch()):
        return report
    line = ancestors.first_parents(repo, scratch / report.base, credentials, report.base, SEARCHED)
    newest = itertools.islice(ancestors.newest_runs(branch, report.config, line, COMMITS), COMMITS)
    records = (run.record() for runs in reversed(list(newest)) for run in runs)
    by_case, trends = stored_series.by_case(records, []), {}
    for finding in flagged:
        own = sorted(
            by_case.get(finding.benchmark, {}).values(),
            key=lambda stored: line.index(stored.entries[-1].commit),
        )
        points = (points for entry, points in own[0].points() if entry.runs) if own else ()
        levels = [each[finding.metric].value for each in points if finding.metric in each]
        if len(levels) > 1:
            trends[finding.benchmark] = [round(math.expm1(v - levels[0]), DIGITS) for v in levels]
    return replace(report, trends=trends)
