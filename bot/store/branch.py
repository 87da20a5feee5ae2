"""The data branch: one immutable file a run. docs/history.md gives the format."""

import hashlib
import json
import random
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from bot import git
from bot.errors import GitError, LaggardError
from bot.model.history import Record

BRANCH = "laggard-data"
FETCHED = "refs/laggard/data"
MARKER = "LAGGARD.md"
ABOUT = """# Benchmark results

Laggard writes this branch. Each file under `runs/` is the JSON summary of one run on one commit.
"""
FORMAT = 1
ATTEMPTS = 40
LONGEST_PAUSE = 2.0
IDENTITY = [("user.name", "Laggard"), ("user.email", "laggard@localhost")]


class DataBranch:
    """Lives on the remote, or in the repository itself if it has none."""

    def __init__(self, source: git.Repo, folder: Path, credentials: git.Settings = ()) -> None:
        self._repo = source.borrow(folder, [*credentials, *IDENTITY])
        self._remote = "origin" if source.remote() else str(source.path)

    def fetch(self) -> str | None:
        """The tip, or None if the branch does not exist yet."""
        ref = f"refs/heads/{BRANCH}"
        if not self._repo.run("ls-remote", "--", self._remote, ref):
            return None
        self._repo.run(
            "fetch", "-q", "--no-tags", "--depth=1", "--", self._remote, f"+{ref}:{FETCHED}"
        )
        if self._repo.read(FETCHED, MARKER) is None:
            raise LaggardError(
                f"The branch {BRANCH} holds something other than Laggard's results. Rename it."
            )
        return self._repo.find_commit(FETCHED)

    def read(self, config: str, commits: Sequence[str]) -> tuple[dict[str, Record], list[str]]:
        """Each commit's runs as last fetched, the newest winning, and notes on damaged ones."""
        if not commits or not self._repo.find_commit(FETCHED):
            return {}, []
        adapter, found, notes = TypeAdapter(Record), [], []
        for path in self._repo.entries(
            "ls-tree", "-r", "--name-only", FETCHED, *map(_folder, commits)
        ):
            text = self._repo.read(FETCHED, path) or ""
            try:
                _require_known_format(json.loads(text), path)
                found.append(adapter.validate_json(text))
            except ValueError:
                notes.append(f"Skipped {path} on {BRANCH}: it is damaged.")
        records: dict[str, Record] = {}
        for record in sorted((r for r in found if r.config == config), key=lambda r: r.time):
            earlier = records.get(record.commit)
            record.cases.update((earlier.cases if earlier else {}) | record.cases)
            records[record.commit] = record
        return records, notes

    def add(self, record: Record) -> None:
        """Safe to repeat, as the file's name comes from its content."""
        text = TypeAdapter(Record).dump_json(record).decode() + "\n"
        path = f"{_folder(record.commit)}/{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
        tip = self.fetch()
        for attempt in range(ATTEMPTS):
            if tip and self._repo.read(tip, path) is not None:
                return
            commit = self._commit(tip, {path: text} if tip else {path: text, MARKER: ABOUT}, record)
            try:
                self._repo.run("push", "-q", "--", self._remote, f"{commit}:refs/heads/{BRANCH}")
            except GitError:
                time.sleep(random.uniform(0, min(0.1 * 2**attempt, LONGEST_PAUSE)))
                if tip == (tip := self.fetch()):  # nobody else wrote, so it was a refusal
                    raise
            else:
                return
        raise GitError(f"Other jobs moved {BRANCH} first, {ATTEMPTS} times.")

    def _commit(self, parent: str | None, files: dict[str, str], record: Record) -> str:
        run = self._repo.run
        run("read-tree", parent or "--empty")
        for path, text in files.items():
            blob = run("hash-object", "-w", "--stdin", stdin=text)
            run("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
        parents = ["-p", parent] if parent else []
        message = f"Record {record.commit[:7]} [skip ci]"
        return run("commit-tree", "--no-gpg-sign", run("write-tree"), *parents, "-m", message)


def _folder(commit: str) -> str:
    """Two levels, so that a new run rewrites only small trees."""
    return f"runs/{commit[:2]}/{commit[2:4]}/{commit}"


def _require_known_format(data: object, path: str) -> None:
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise LaggardError(f"{path} on {BRANCH} has format {version}. Upgrade Laggard to read it.")
