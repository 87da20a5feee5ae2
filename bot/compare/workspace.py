"""What every job on a repository starts from."""

import functools
import os
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from bot import config, git
from bot.build import pin_changes
from bot.build.builder import Builder
from bot.build.checkouts import Commit, Diff, Side, WorkingTree
from bot.build.mirror import Mirror
from bot.config import serving, sweeps
from bot.errors import UsageError
from bot.process.scratch_and_launchers import Resources
from bot.results.matrix import Job
from bot.workloads.registry import Workloads


class Workspace:
    def __init__(
        self,
        resources: Resources,
        folder: Path,
        config_file: Path | None = None,
        only: Sequence[str] = (),
        credentials: git.Settings = (),
        job: Job | None = None,
        is_proposal: bool = False,
    ) -> None:
        """A proposal's cases are chosen once its base is known, as `only` may name the base's."""
        self.resources, self.only, self.credentials = resources, only, credentials
        self.repo = git.discover(folder)
        file = folder / config_file if config_file else self.repo.path / config.DEFAULT_NAME
        self.config = config.read(file)
        self.cases, self.job = list[config.Case](), job or Job()
        if not is_proposal:
            self.choose_cases()
        # As it was named, since one side may have a link where another has the file.
        places = (Path(os.path.abspath(file)), file.resolve())
        inside = (p.relative_to(self.repo.path) for p in places if p.is_relative_to(self.repo.path))
        self._committed_config = next(map(str, inside), None)
        self.config_path = config.key(file, self.repo.path)
        self._sides = resources.scratch / "sides"
        self._builders: dict[str, Builder] = {}

    def choose_cases(self, retired: Sequence[config.Case] = ()) -> None:
        """This job's share of the config's, and of those that only the base's config has."""
        wanted = sweeps.narrow([*config.expand(self.config), *retired], self.only)
        self.cases, self.job = config.assign(wanted, self.only, self.job)

    @functools.cached_property
    def mirror(self) -> Mirror:
        return Mirror.of(self.repo, self.resources.scratch / "mirror", self.credentials)

    def commit(self, commit: str) -> Commit:
        self.mirror.require(commit)
        return Commit(self.mirror, commit, self._sides / commit)

    def working_tree(self) -> WorkingTree:
        last = self.repo.find_commit("HEAD")
        return WorkingTree(
            self.repo, Commit(self.mirror, last, self._sides / "copy") if last else None
        )

    def builder(self, side: Side) -> Builder:
        """One for each side, so that `setup` runs once however often the side is compared."""
        return self._builders.setdefault(side.label, Builder(side, self.repo.path, self._sides))

    def prefetch(self, wanted: Mapping[str, list[config.Case]]) -> list[str]:
        """What those cases need of each commit, for a step with no token. Says what failed."""
        failures = []
        for commit, cases in wanted.items():
            builder, then = self.builder(self.commit(commit)), self.as_made_at(commit, cases)
            failures += Workloads(self.resources).download(builder, cases + then)
            self.keep_only(())
        return failures

    def keep_only(self, commits: Collection[str]) -> None:
        """Deletes the other checkouts. What was fetched for them stays."""
        for commit in [commit for commit in self._builders if commit not in commits]:
            del self._builders[commit]
            shutil.rmtree(self._sides / commit, ignore_errors=True)

    def as_made_at(self, commit: str, cases: Sequence[config.Case]) -> list[config.Case]:
        """An older commit knows best how to make and serve its models."""
        then = self.config_at(self.commit(commit))
        own = then.settled() if then else {}

        def as_made(case: config.Case) -> config.Case:
            names = case.own.name, *case.own.former_names
            entry = next(filter(None, map(own.get, names)), None)
            if not entry or not entry.has_kind_of(case.benchmark):
                return case
            return serving.as_served_by(case.with_settings(**entry.recipe), entry)

        return list(map(as_made, cases))

    def changed_pins(self, diff: Diff) -> list[str]:
        return pin_changes.changed_pins(diff, self.config_path, self.config.run.pins)

    def resolve(self, revision: str) -> str:
        if commit := self.repo.find_commit(revision):
            return commit
        if git.FULL_HASH.fullmatch(revision):
            return revision  # perhaps a pull request's merge commit, which the mirror will fetch
        raise UsageError(
            f"{revision!r} is not a commit here. Check its spelling, or fetch it: "
            "a shallow clone needs `git fetch --unshallow`."
        )

    def merge_base(self) -> str:
        remote = self.repo.remote() or "origin"
        for branch in (f"{remote}/HEAD", f"{remote}/main", f"{remote}/master", "main", "master"):
            if found := self.repo.query("merge-base", "HEAD", branch):
                return found
        raise UsageError(
            "Found no commit that HEAD shares with the default branch. Name the base, as in "
            "`laggard compare HEAD~1`; a shallow clone needs `git fetch --unshallow` first."
        )

    def config_at(self, side: Side) -> config.Config | None:
        """The config as that side has it. None if it has none that is valid."""
        if isinstance(side, WorkingTree):
            return self.config
        text = side.read(self._committed_config) if self._committed_config else None
        try:
            return config.parse(text, self.config_path) if text else None
        except UsageError:
            return None
