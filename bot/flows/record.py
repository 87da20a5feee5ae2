"""Measure a commit of the default branch, and find any recent commit that slowed it."""

import datetime
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot import config
from bot.analysis import history
from bot.errors import GitError, LaggardError, UsageError
from bot.flows.compare import compare
from bot.flows.comparison import Comparison
from bot.flows.run import run
from bot.flows.workspace import Workspace
from bot.formats import report_file
from bot.model import Report, Verdict
from bot.store.branch import DataBranch


class Recording:
    """Uses the data branch as last fetched, so that it can run without credentials."""

    def __init__(self, workspace: Workspace, commit: str, branch: DataBranch) -> None:
        self._workspace, self._head = workspace, workspace.commit(commit)
        self._line = workspace.mirror.ancestry(commit, workspace.config.history.window + 1)
        ancestors = self._line[1:]
        records, self._notes = branch.read(workspace.config_path, ancestors)
        self._controls = {
            case.name: history.choose_control(case.name, case.gate, ancestors, records)
            for case in workspace.cases
        }
        self._groups: dict[str | None, list[config.Case]] = defaultdict(list)
        for case in workspace.cases:
            self._groups[self._controls[case.name]].append(case)

    def download(self) -> list[str]:
        """Everything that measuring and bisecting could need."""
        head = self._workspace.builder(self._head)
        failures = head.download(case.benchmark for case in self._workspace.cases)
        for control, cases in self._groups.items():
            for commit in self._line[1 : self._line.index(control) + 1] if control else ():
                side = self._workspace.commit(commit)
                sides = Comparison(self._workspace, side, self._head, cases, always_measure=True)
                failures += sides.download()
        return failures

    def measure(self) -> Report:
        reports, culprits = [], defaultdict(list)
        for control, cases in self._groups.items():
            if control is None:
                reports.append(run(self._workspace, self._head))
                continue
            base = self._workspace.commit(control)
            reports.append(compare(self._workspace, base, self._head, cases, always_measure=True))
            for case in cases:
                if culprit := self._blame(case, _about(case, reports[-1])):
                    culprits[culprit.head].append(culprit)
        report = _merge(reports)
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        return replace(
            report,
            notes=report.notes + self._notes,
            record=history.make_record(report, self._controls, now),
            culprits=[_merge(group) for group in culprits.values()],
        )

    def _blame(self, case: config.Case, report: Report) -> Report | None:
        """Bisect to the commit that is slower than the last good one before it."""
        if not report.alerts or report.base is None:
            return None
        good, bad = report.base, report.head
        between = self._line[1 : self._line.index(good)][::-1]
        while between:
            middle = len(between) // 2
            trial = self._compare(case, report.base, between[middle])
            if trial.alerts:
                report, bad, between = trial, between[middle], between[:middle]
            elif trial.with_verdict(Verdict.FAILED) or trial.with_verdict(Verdict.INCONCLUSIVE):
                del between[middle]
            else:
                good, between = between[middle], between[middle + 1 :]
        own = report if good == report.base else self._compare(case, good, bad)
        if own.alerts and self._line.index(good) == self._line.index(bad) + 1:
            return own
        self._notes.append(
            f"{case.name} slowed between {report.base and report.base[:7]} and {bad[:7]}, "
            "but no single commit could be shown to have done it."
        )
        return None

    def _compare(self, case: config.Case, base: str, head: str) -> Report:
        """The head of a bisection is an older commit, which knows best how to make its model."""
        workspace, side = self._workspace, self._workspace.commit(head)
        then = workspace.config_at(side)
        if own := then.settled().get(case.own.name) if then else None:
            case = replace(case, benchmark=case.benchmark.model_copy(update=own.recipe))
        return _about(case, compare(workspace, workspace.commit(base), side, [case]))


def _about(case: config.Case, report: Report) -> Report:
    findings = [finding for finding in report.findings if finding.benchmark == case.name]
    evidence = [item for item in report.evidence if item.benchmark == case.name]
    return replace(report, findings=findings, measurements=[], evidence=evidence)


def _merge(reports: Sequence[Report]) -> Report:
    first = reports[0]
    bases = [
        f"{item.benchmark} was compared with {report.base[:7]}."
        for report in reports
        for item in report.evidence
        if report.base and report.base != first.base
    ]
    return replace(
        first,
        findings=[finding for report in reports for finding in report.findings],
        measurements=[measured for report in reports for measured in report.measurements],
        evidence=[item for report in reports for item in report.evidence],
        notes=list(dict.fromkeys([note for report in reports for note in report.notes] + bases)),
    )


def data_branch(workspace: Workspace) -> DataBranch:
    return DataBranch(workspace.repo, workspace.workshop.scratch / "data", workspace.credentials)


def record_and_store(workspace: Workspace, revision: str) -> Report:
    branch = data_branch(workspace)
    branch.fetch()
    report = Recording(workspace, workspace.resolve(revision), branch).measure()
    store(report, branch)
    return report


def store(report: Report, branch: DataBranch) -> None:
    """If the push fails, the report is kept in a file."""
    if report.record is None:
        raise UsageError(
            "This report holds no record. `laggard record --json` writes one that does."
        )
    try:
        branch.add(report.record)
    except LaggardError as error:
        with tempfile.NamedTemporaryFile(prefix="laggard-", suffix=".json", delete=False) as file:
            file.write(report_file.dump(report))
        raise GitError(
            f"The results were not stored. {error}\nIn a workflow, add `contents: write` under "
            f"`permissions:`. To try again: laggard publish {file.name}"
        ) from None
