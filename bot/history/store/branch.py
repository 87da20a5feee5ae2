"""The data branch: one immutable file a run. docs/history.md gives the format."""

import hashlib
import posixpath
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bot import git
from bot.errors import GitError, LaggardError
from bot.formats.versioned_json import NewerFormatError
from bot.history.store import record_file
from bot.history.store.remote import Remote
from bot.results.records import Record

BRANCH = "laggard-data"
REF, FETCHED = f"refs/heads/{BRANCH}", "refs/laggard/data"
MARKER = "LAGGARD.md"
ABOUT = b"""# Benchmark results

Laggard writes this branch. Each file `runs/AB/CD/COMMIT/HASH.json` is the summary of one run on
one commit. Its lists are columns, with an item for each name in `cases`. Times are in seconds and
sizes in bytes. A change is a fraction of the `control` commit's result, positive for worse, and
is followed by the ends of its 95% interval.
"""
ATTEMPTS, REFUSALS = 60, 3
LONGEST_PAUSE = 3.0
FILES_AT_ONCE = 1000


class DataBranch:
    """Lives on the remote, or in the repository itself if it has none."""

    def __init__(self, source: git.Repo, folder: Path, credentials: git.Settings = ()) -> None:
        self._remote = Remote(source, folder, credentials)
        self._repo = self._remote.repo
        self.notes: list[str] = []

    def fetch(self, whole: bool = False) -> str | None:
        """The tip, or None if the branch does not exist yet. `whole` brings every record."""
        try:
            self._remote.fetch([f"+{REF}:{FETCHED}"], depth=1, whole=whole)
        except GitError:
            if not self._repo.run("ls-remote", "origin", REF):
                return None
            self._remote.fetch([f"+{REF}:{FETCHED}"], depth=1, whole=whole)  # perhaps just made
        tip = self._repo.run("rev-parse", FETCHED)
        if MARKER not in self._remote.list_files(tip, [])[""]:
            raise LaggardError(
                f"The branch {BRANCH} holds something other than Laggard's results. Rename it."
            )
        return tip

    def read(self, commits: Sequence[str]) -> Iterator[record_file.RecordFile]:
        """Their runs in that order, as of the last `fetch`. A second reading needs no remote."""
        tip = self._repo.find_commit(FETCHED)
        folders = [_folder(commit) for commit in commits]
        listed = self._remote.list_files(tip, set(folders)) if tip else {}
        files = [
            (f"{f}/{child}", name) for f in folders for child, name in listed.get(f, {}).items()
        ]
        for start in range(0, len(files), FILES_AT_ONCE):
            paths, names = zip(*files[start : start + FILES_AT_ONCE], strict=True)
            for path, content in zip(paths, self._remote.read(names), strict=True):
                try:
                    file = record_file.load(content)
                except NewerFormatError as error:
                    raise LaggardError(f"{path} on {BRANCH} {error}.") from None
                except ValueError:
                    file = None
                if file and file.commit == path.split("/")[3]:
                    yield file
                else:
                    self.notes.append(f"Skipped {path} on {BRANCH}: it is damaged.")

    def add(self, *records: Record) -> None:
        """All or none. Safe to repeat, as a file's name comes from its content."""
        files = {
            f"{_folder(record.commit)}/{hashlib.sha256(text).hexdigest()[:16]}.json": text
            for record in records
            for text in [record_file.dump(record)]
        }
        subject = records[0].commit[:7] if len(records) == 1 else f"{len(records)} commits"
        tip, refusals = self.fetch(), 0
        for attempt in range(ATTEMPTS):
            if not (new := self._not_stored(tip, files) if tip else files | {MARKER: ABOUT}):
                return
            commit = self._remote.commit(tip, new, f"Record {subject} [skip ci]")
            try:
                self._repo.run("push", "-q", "--no-thin", "origin", f"{commit}:{REF}")
            except GitError:
                time.sleep(random.uniform(0, min(0.2 * 2**attempt, LONGEST_PAUSE)))
                refusals = refusals + 1 if tip == (tip := self.fetch()) else 0
                if refusals == REFUSALS:  # nobody else is writing
                    raise
            else:
                return
        raise GitError(f"Other jobs moved {BRANCH} first, {ATTEMPTS} times.")

    def _not_stored(self, tip: str, files: dict[str, bytes]) -> dict[str, bytes]:
        listed, new = self._remote.list_files(tip, set(map(posixpath.dirname, files))), {}
        for path, content in files.items():
            folder, child = posixpath.split(path)
            stored = listed.get(folder, {})
            # A damaged file stays as it is, and the sound one goes beside it.
            while child in stored and not _is_object(stored[child], content):
                child = f"_{child}"
            if child not in stored:
                new[f"{folder}/{child}"] = content
        return new


def _is_object(name: str, content: bytes) -> bool:
    blob = b"blob %d\0" % len(content) + content
    return name == hashlib.new("sha1" if len(name) == 40 else "sha256", blob).hexdigest()


def _folder(commit: str) -> str:
    """Two levels, so that a new run rewrites only small trees."""
    return f"runs/{commit[:2]}/{commit[2:4]}/{commit}"
