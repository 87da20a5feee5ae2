"""What the data branch knows of a commit's recent ancestors, for each case."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.compare.workspace import Workspace
from bot.config import Case, name_lookup
from bot.history.detect import stored_series
from bot.history.detect.append_commit import SeriesHead
from bot.history.detect.detector import Detector
from bot.history.detect.stored_series import StoredSeries
from bot.history.segments import ThisRunner
from bot.history.store import ancestors
from bot.history.store.branch import DataBranch
from bot.results.grouping import grouped
from bot.results.records import IMPORTED, Alert, Record, State


class RecentHistory:
    """Once built with credentials, it can be built again without."""

    def __init__(
        self,
        workspace: Workspace,
        commit: str,
        branch: DataBranch | None,
        cases: Sequence[Case] = (),
    ) -> None:
        """With no branch, nothing is known but the ancestors. `cases` are an older commit's."""
        resources, self._settings = workspace.resources, workspace.config.history
        folder = resources.scratch / "ancestors"
        self.line = ancestors.first_parents(workspace.repo, folder, workspace.credentials, commit)
        self._age = {each: index for index, each in enumerate(self.line)}
        self.is_known = branch is not None
        self._runner = ThisRunner(cases or workspace.cases)
        records = self._records(workspace, branch) if branch else []
        self.notes = branch.notes if branch else []
        self._series = stored_series.by_case(self._runner.since_edits(records), workspace.cases)
        owners = name_lookup.owners(self._series, workspace.cases)
        self._names = grouped((case.name, name) for name, case in owners.items())

    def controls(self, case: Case) -> list[str]:
        """The one to try first, and the one that stands in if that no longer works."""
        # The newest that any run named, so that jobs may finish in any order.
        standing = self._newest(
            entry.commit if run.is_control else run.control or ""
            for stored in self._on_this_runner(case)
            for entry in stored.entries
            for run in entry.runs
        )
        return [commit for commit in dict.fromkeys([standing, self.nearest(case)]) if commit]

    def nearest(self, case: Case) -> str | None:
        """The last commit that was measured, or else the parent."""
        anywhere = [t for name in self._names[case.name] for t in self._series[name].values()]
        last = self._last_paired(self._on_this_runner(case)) or self._last_paired(anywhere)
        return last.entries[-1].commit if last else next(iter(self.line[1:]), None)

    def distance(self, case: Case) -> dict[str, float]:
        """By metric: how far the newest run was from its control, as a fraction."""
        found: dict[str, float] = defaultdict(float)
        for stored in self._on_this_runner(case):
            if not (run := stored.entries[-1].runs[-1]).is_control:
                for metric, (change, _, _) in run.changes.items():
                    found[metric] = max(found[metric], abs(change))
        return found

    def since(self, commit: str) -> list[str]:
        """From that commit to the newest, or from the oldest that is known."""
        return self.line[self._age.get(commit, len(self.line) - 1) :: -1]

    def follow(self, case: Case, name: str, segment: str, metrics: list[str]) -> SeriesHead:
        """The series that this commit joins. `name` is the case's or that of one of its parts."""
        rules = stored_series.rules(case.benchmark, metrics, self._settings)
        own = self._series.get(name, {})
        last = own.get(segment) or self._last_paired(own.values())
        stored = StoredSeries(last.entries if last else [])
        detector = stored_series.resume(Detector(name, segment, rules), stored)
        if segment not in own:
            # A new segment starts at the last one's level, so that a fix still closes its alerts.
            earlier, detector = detector, Detector(name, segment, rules)
            still_open = (alert for alert in earlier.alerts.values() if alert.state is State.OPEN)
            detector.remember(replace(alert, segment=segment) for alert in still_open)
            detector.unreported_fixes = earlier.unreported_fixes
            detector.remember(earlier.unreported_fixes)
            stored = StoredSeries(levels=stored.levels)
        return SeriesHead(self.line[0], detector, stored, self.nearest(case))

    def reported(self, name: str) -> list[Alert]:
        """On any runner, oldest first."""
        entries = (e for stored in self._series.get(name, {}).values() for e in stored.entries)
        return [alert for entry in entries for alert in entry.alerts if alert.is_confirmed]

    def _records(self, workspace: Workspace, branch: DataBranch) -> list[Record]:
        """The window's, oldest first. A case that runs rarely is sought further back."""
        window, sought, records = self._settings.window, {case.name for case in workspace.cases}, []
        runs = ancestors.newest_runs(branch, workspace.config_path, self.line[1:], window)
        for count, files in enumerate(runs, 1):
            found = set()
            for file in files:
                measured = self._runner.measured(file) if sought else {}
                own = {index: name for index, name in measured.items() if name in sought}
                found |= set(own.values())
                if own or count <= window:
                    records.append(file.record(None if count <= window else own))
            sought -= found
            if count >= window and (not sought or set(files[0].segment) == {IMPORTED}):
                break
        return sorted(records, key=lambda record: (-self._age[record.commit], record.time))

    def _newest(self, commits: Iterable[str]) -> str | None:
        return min(self._age.keys() & commits, key=self._age.__getitem__, default=None)

    def _last_paired(self, series: Iterable[StoredSeries]) -> StoredSeries | None:
        paired = (stored for stored in series if stored.entries[-1].runs[0].is_paired)
        return min(paired, key=lambda stored: self._age[stored.entries[-1].commit], default=None)

    def _on_this_runner(self, case: Case) -> list[StoredSeries]:
        return [
            stored
            for name in self._names[case.name]
            for segment, stored in self._series[name].items()
            if self._runner.made(case, segment)
        ]
