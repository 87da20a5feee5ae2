"""Bring another tool's history into the data branch."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bot import config, git
from bot.errors import UsageError
from bot.formats.histories import read_history
from bot.history.store.ancestors import open_history
from bot.history.store.branch import BRANCH
from bot.results.evidence import UNKNOWN_MACHINE
from bot.results.findings import Verdict
from bot.results.grouping import grouped
from bot.results.records import IMPORTED, Record, Row, StoredCase
from bot.words import counted

MOST_NAMED = 5


def import_history(file: Path, config_file: Path | None) -> list[str]:
    """Says what was done. Safe to repeat."""
    rows, notes = read_history(file)
    repo = git.discover(Path.cwd())
    commits = _resolved(repo, list(dict.fromkeys(row.commit for row in rows)))
    by_commit = grouped((commits[row.commit], row) for row in rows)
    key = config.key(config_file, repo.path)
    records = [record for item in by_commit.items() for record in _records(key, *item)]
    with open_history(repo) as history:
        history.branch.add(*records)
    if astray := len(by_commit.keys() - set(history.line)):
        notes.append(
            f"Not among HEAD's first parents, so stored but not shown: {counted(astray, 'commit')}."
        )
    benchmarks = counted(len({row.benchmark for row in rows}), "benchmark")
    return [*notes, f"Stored {counted(len(by_commit), 'commit')} of {benchmarks} on {BRANCH}."]


def _resolved(repo: git.Repo, written: list[str]) -> dict[str, str]:
    """A full hash needs no object, which a shallow clone may lack."""
    full = {c: c.lower() for c in written if git.FULL_HASH.fullmatch(c.lower())}
    others = [c for c in written if c not in full and c.isprintable()]
    asked = "".join(f"{commit}^{{commit}}\n" for commit in others)
    answers = repo.run("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
    full |= {c: name for c, name in zip(others, answers, strict=True) if " " not in name}
    if unknown := [commit for commit in written if commit not in full]:
        raise UsageError(
            f"This clone has no commit {', '.join(map(repr, unknown[:MOST_NAMED]))}, so nothing "
            "was stored. Write full hashes, or run `git fetch --unshallow --tags` first."
        )
    return full


def _records(key: str, commit: str, rows: list[Row]) -> Iterator[Record]:
    """One for each time that the commit was run."""
    runs: dict[int, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    seen: dict[tuple[str, str], int] = defaultdict(int)
    times = {}
    for row in rows:
        number = seen[row.benchmark, row.metric]
        seen[row.benchmark, row.metric] += 1
        runs[number][row.benchmark][row.metric] = float(f"{row.value:.7g}")
        times[number] = row.time
    for number, results in runs.items():
        cases = {
            name: StoredCase(Verdict.ADDED, None, "", values, {}, IMPORTED)
            for name, values in results.items()
        }
        yield Record(commit, key, times[number], UNKNOWN_MACHINE, cases)
