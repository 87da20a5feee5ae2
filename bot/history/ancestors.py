"""What is known of a commit's ancestors, for each case."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from bot.compare.workspace import Workspace
from bot.config import Case, naming
from bot.history.detect import tracks
from bot.history.detect.detector import Watch
from bot.history.detect.newest_commit import Newest
from bot.history.detect.tracks import Track
from bot.history.segments import ThisRunner
from bot.history.store import lineage
from bot.history.store.branch import DataBranch
from bot.results.grouping import grouped
from bot.results.records import IMPORTED, Alert, Record, State


class Past:
    """Once built with credentials, it can be built again without."""

    def __init__(self, workspace: Workspace, commit: str, branch: DataBranch | None) -> None:
        """With no branch, nothing is known but the ancestors."""
        resources, self._settings = workspace.resources, workspace.config.history
        folder = resources.scratch / "lineage"
        self.line = lineage.first_parents(workspace.repo, folder, workspace.credentials, commit)
        self._age = {each: index for index, each in enumerate(self.line)}
        self.is_known = branch is not None
        self._runner = ThisRunner(workspace.cases)
        records = self._records(workspace, branch) if branch else []
        self.notes = branch.notes if branch else []
        self._tracks = tracks.by_case(records, workspace.cases)
        owners = naming.owners(self._tracks, workspace.cases)
        self._names = grouped((case.name, name) for name, case in owners.items())

    def controls(self, case: Case) -> list[str]:
        """The one to try first, and the one that stands in if that no longer works."""
        # The newest that any run named, so that jobs may finish in any order.
        standing = self._newest(
            entry.commit if run.is_control else run.control or ""
            for track in self._on_this_runner(case)
            for entry in track.entries
            for run in entry.runs
        )
        return [commit for commit in dict.fromkeys([standing, self.nearest(case)]) if commit]

    def nearest(self, case: Case) -> str | None:
        """The last commit that was measured, or else the parent."""
        anywhere = [t for name in self._names[case.name] for t in self._tracks[name].values()]
        last = self._last_paired(self._on_this_runner(case)) or self._last_paired(anywhere)
        return last.entries[-1].commit if last else next(iter(self.line[1:]), None)

    def distance(self, case: Case) -> dict[str, float]:
        """By metric: how far the newest run was from its control, as a fraction."""
        found: dict[str, float] = defaultdict(float)
        for track in self._on_this_runner(case):
            if not (run := track.entries[-1].runs[-1]).is_control:
                for metric, (change, _, _) in run.changes.items():
                    found[metric] = max(found[metric], abs(change))
        return found

    def since(self, commit: str) -> list[str]:
        """From that commit to the newest, or from the oldest that is known."""
        return self.line[self._age.get(commit, len(self.line) - 1) :: -1]

    def follow(self, case: Case, name: str, segment: str, metrics: list[str]) -> Newest:
        """The series that this commit joins. `name` is the case's or that of one of its parts."""
        rules = tracks.rules(case.benchmark, metrics, self._settings)
        own = self._tracks.get(name, {})
        last = own.get(segment) or self._last_paired(own.values())
        track = Track(last.entries if last else [])
        watch = tracks.resume(Watch(name, segment, rules), track)
        if segment in own:
            return Newest(self.line[0], watch, track, self.nearest(case))
        # A new segment starts at the last one's level, so that a fix still closes its alerts.
        fresh = Watch(name, segment, rules)
        still_open = (alert for alert in watch.alerts.values() if alert.state is State.OPEN)
        fresh.remember(replace(alert, segment=segment) for alert in still_open)
        fresh.untold = watch.untold
        fresh.remember(watch.untold)
        return Newest(self.line[0], fresh, Track(levels=track.levels), self.nearest(case))

    def reported(self, name: str) -> list[Alert]:
        """On any runner, oldest first."""
        entries = (e for track in self._tracks.get(name, {}).values() for e in track.entries)
        return [alert for entry in entries for alert in entry.alerts if alert.is_confirmed]

    def _records(self, workspace: Workspace, branch: DataBranch) -> list[Record]:
        """The window's, oldest first. A case that runs rarely is sought further back."""
        window, sought, records = self._settings.window, {case.name for case in workspace.cases}, []
        runs = lineage.newest_runs(branch, workspace.config_path, self.line[1:], window)
        for count, sheets in enumerate(runs, 1):
            found = set()
            for sheet in sheets:
                measured = self._runner.measured(sheet) if sought else {}
                own = {index: name for index, name in measured.items() if name in sought}
                found |= set(own.values())
                if own or count <= window:
                    records.append(sheet.record(None if count <= window else own))
            sought -= found
            if count >= window and (not sought or set(sheets[0].segment) == {IMPORTED}):
                break
        return sorted(records, key=lambda record: (-self._age[record.commit], record.time))

    def _newest(self, commits: Iterable[str]) -> str | None:
        return min(self._age.keys() & commits, key=self._age.__getitem__, default=None)

    def _last_paired(self, series: Iterable[Track]) -> Track | None:
        paired = (track for track in series if track.entries[-1].runs[0].is_paired)
        return min(paired, key=lambda track: self._age[track.entries[-1].commit], default=None)

    def _on_this_runner(self, case: Case) -> list[Track]:
        return [
            track
            for name in self._names[case.name]
            for segment, track in self._tracks[name].items()
            if self._runner.made(case, segment)
        ]
