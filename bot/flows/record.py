"""Measure a commit of the default branch, and find any recent commit that slowed it."""

import datetime
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot import config
from bot.analysis import history
from bot.errors import GitError, LaggardError, UsageError
from bot.flows.blame import Blame
from bot.flows.compare import compare
from bot.flows.comparison import Comparison
from bot.flows.run import run
from bot.flows.workspace import Workspace
from bot.formats import report_file
from bot.model.report import Report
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
                blame = Blame(self._workspace, case, self._line[self._line.index(control) :: -1])
                for culprit in blame.culprits(reports[-1]):
                    culprits[culprit.head].append(culprit)
                self._notes += blame.notes
        report = _merge(reports or [run(self._workspace, self._head)])  # a shard may have no case
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        return replace(
            report,
            notes=report.notes + self._notes,
            record=history.make_record(report, self._controls, now),
            culprits=[_merge(group) for group in culprits.values()],
        )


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


def measure_commit(workspace: Workspace, revision: str) -> Report:
    branch = data_branch(workspace)
    branch.fetch()
    return Recording(workspace, workspace.resolve(revision), branch).measure()


def store(report: Report, branch: DataBranch) -> None:
    """If the push fails, the report is kept in a file."""
    if not report.records:
        raise UsageError(
            "This report holds no record. `laggard record --json` writes one that does."
        )
    try:
        for record in report.records:
            branch.add(record)
    except LaggardError as error:
        with tempfile.NamedTemporaryFile(prefix="laggard-", suffix=".json", delete=False) as file:
            file.write(report_file.dump(report))
        raise GitError(
            f"The results were not stored. {error}\nIn a workflow, add `contents: write` under "
            f"`permissions:`. To try again: laggard publish {file.name}"
        ) from None
