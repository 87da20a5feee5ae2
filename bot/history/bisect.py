"""Rerun a suspect against its last good commit, and find which commits made it slower."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.compare.entry_points import compare
from bot.compare.workspace import Workspace
from bot.config import Case
from bot.results.findings import Finding, Verdict, without_echoes, worst_first
from bot.results.records import Shape
from bot.results.report import Report

MOST_CANDIDATES = 128
ONE_COMMIT = 2 / 3
"""A slowdown is not called gradual if so much of it came at once."""


@dataclass(frozen=True)
class Culprit:
    report: Report
    """Its confirmed comparison with the last good commit."""
    first_slow: str
    shape: Shape

    @property
    def findings(self) -> list[Finding]:
        """The confirmed ones, without a mean that only echoes the median."""
        return worst_first(without_echoes(self.report.alerts))


def candidates(commits: Sequence[str]) -> list[str]:
    """Those that may be built. Each must be fetched before it is known which are needed."""
    stride = -(-len(commits) // MOST_CANDIDATES)
    return list(dict.fromkeys([*commits[::stride], *commits[-2:]]))


class Bisection:
    def __init__(self, workspace: Workspace, case: Case, name: str, commits: list[str]) -> None:
        """`commits` run from the last good one to the head. `name` is the case's, or a part's."""
        self._workspace, self._case, self._name = workspace, case.only(name), name
        self._commits, self._candidates = commits, candidates(commits)
        self._reports: dict[tuple[int, int], Report] = {}

    @property
    def rerun(self) -> Report:
        return self._compare(0, len(self._candidates) - 1)

    @property
    def has_failed(self) -> bool:
        return _has_failed(self.rerun)

    def culprits(self) -> Iterator[Culprit]:
        """Where the two ends cannot be compared, each is searched from as far as it works."""
        end = len(self._candidates) - 1
        spans = [(0, end)]
        if self.has_failed:
            last = self._furthest(0, end)
            spans = [(0, last), (self._furthest(end, last), end)]
        for first, last in spans:
            while first < last and self._compare(first, last).alerts:
                culprit = self._bisect(first, last)
                yield culprit
                first = self._candidates.index(culprit.report.head)

    def _furthest(self, start: int, failed: int) -> int:
        """Of the commits from `start` towards `failed`, the last that can be compared with it."""
        works = start
        while abs(failed - works) > 1:
            middle = (works + failed) // 2
            is_failure = _has_failed(self._compare(*sorted((start, middle))))
            works, failed = (works, middle) if is_failure else (middle, failed)
        return works

    def _bisect(self, start: int, end: int) -> Culprit:
        whole = worst_first(self._compare(start, end).alerts)[0]
        good, bad, between = start, end, list(range(start + 1, end))
        while between:
            middle = len(between) // 2
            trial = self._compare(start, between[middle])
            if _has_failed(trial):
                del between[middle]
            elif trial.alerts or _share(trial, whole) > 1 / 2:
                bad, between = between[middle], between[:middle]
            else:
                good, between = between[middle], between[middle + 1 :]
        own = self._compare(good, bad)
        if own.alerts:
            return self._culprit(own, Shape.RANGE)
        # A small part may have been gradual, and a later commit have done the rest.
        if bad < end and self._compare(bad, end).alerts:
            later = self._bisect(bad, end)
            if later.shape is not Shape.GRADUAL:
                return later
        shape = Shape.RANGE if _share(own, whole) > ONE_COMMIT else Shape.GRADUAL
        return self._culprit(self._compare(start, end), shape)

    def _culprit(self, report: Report, shape: Shape) -> Culprit:
        first_slow = self._commits[self._commits.index(report.base or "") + 1]
        return Culprit(report, first_slow, Shape.STEP if first_slow == report.head else shape)

    def _compare(self, base: int, head: int) -> Report:
        if (base, head) not in self._reports:
            workspace, before, after = self._workspace, *(self._candidates[i] for i in (base, head))
            cases = [self._case]
            if after != self._commits[-1]:
                cases = workspace.as_made_at(after, cases)
            report = compare(workspace, workspace.commit(before), workspace.commit(after), cases)
            self._reports[base, head] = report.keeping({self._name, self._case.name}.__contains__)
        return self._reports[base, head]


def _has_failed(report: Report) -> bool:
    """Also where a side lacks the benchmark."""
    return not any(f.interval and f.verdict is not Verdict.FAILED for f in report.findings)


def _share(report: Report, whole: Finding) -> float:
    change = next((f.change for f in report.findings if f.metric == whole.metric), None)
    return (change or 0.0) / whole.change if whole.change else 0.0
