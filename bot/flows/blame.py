"""Which of the commits since a control made a case slower."""

from collections.abc import Iterator
from dataclasses import replace

from bot.config import Case
from bot.flows.compare import compare
from bot.flows.workspace import Workspace
from bot.model.findings import Verdict
from bot.model.report import Report


class Blame:
    def __init__(self, workspace: Workspace, case: Case, commits: list[str]) -> None:
        """`commits` run from the control to the head."""
        self._workspace, self._case, self._commits = workspace, case, commits
        self.notes: list[str] = []

    def culprits(self, whole: Report) -> Iterator[Report]:
        """`whole` compared the control with the head."""
        first, last, report = 0, len(self._commits) - 1, self._own_part(whole)
        # The head becomes the next control, so what lies before it is checked now or never.
        became_control = any(m.benchmark == self._case.name for m in whole.measurements)
        while became_control and report.with_verdict(Verdict.FAILED) and last > 1:
            last -= 1
            report = self._compare(first, last)
        while report.alerts:
            first, culprit = self._bisect(first, last, report)
            if culprit:
                yield culprit
            if first == last:
                return
            report = self._compare(first, last)

    def _bisect(self, start: int, bad: int, report: Report) -> tuple[int, Report | None]:
        """The first slow commit, and its report if it is slower than its own parent."""
        between = list(range(start + 1, bad))
        while between:
            middle = len(between) // 2
            trial = self._compare(start, between[middle])
            if trial.alerts:
                report, bad, between = trial, between[middle], between[:middle]
            elif trial.with_verdict(Verdict.FAILED) or trial.with_verdict(Verdict.INCONCLUSIVE):
                del between[middle]
            else:
                between = between[middle + 1 :]
        own = report if bad == start + 1 else self._compare(bad - 1, bad)
        if own.alerts:
            return bad, own
        self.notes.append(
            f"{self._case.name} slowed between {self._commits[start][:7]} and "
            f"{self._commits[bad][:7]}, but no single commit could be shown to have done it."
        )
        return bad, None

    def _compare(self, base: int, head: int) -> Report:
        workspace, case = self._workspace, self._case
        before, after = (workspace.commit(self._commits[index]) for index in (base, head))
        then = workspace.config_at(after)  # an older commit knows best how to make its model
        if own := then.settled().get(case.own.name) if then else None:
            case = replace(case, benchmark=case.benchmark.model_copy(update=own.recipe))
        return self._own_part(compare(workspace, before, after, [case]))

    def _own_part(self, report: Report) -> Report:
        findings = [finding for finding in report.findings if finding.benchmark == self._case.name]
        evidence = [item for item in report.evidence if item.benchmark == self._case.name]
        return replace(report, findings=findings, measurements=[], evidence=evidence)
