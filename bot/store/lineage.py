"""A commit's first-parent ancestors, and what the data branch has of them."""

from collections.abc import Sequence
from pathlib import Path

from bot import git
from bot.model.history import Record
from bot.store.branch import DataBranch
from bot.store.remote import Remote
from bot.store.sheets import Sheet

DEEPEST = 2000
"""How far back `record` looks for measured commits."""
ALL = 2**31 - 2


def first_parents(
    source: git.Repo, folder: Path, credentials: git.Settings, commit: str, count: int = DEEPEST
) -> list[str]:
    """Newest first. What a shallow clone lacks is fetched without its files."""
    line = (source.query("rev-list", "--first-parent", f"-{count}", commit, "--") or "").split()
    if line and (len(line) == count or not source.parents(line[-1])):
        return line
    known, oldest = line[:-1], line[-1] if line else commit
    return known + Remote(source, folder, credentials).first_parents(oldest, count - len(known))


def recent_records(
    branch: DataBranch, config: str, line: Sequence[str], count: int
) -> dict[str, list[Record]]:
    """The runs of the newest `count` measured commits of `line`, oldest first."""
    found: dict[str, list[Record]] = {}
    start, size = 0, count + count // 4
    while start < len(line) and len(found) < count:
        for sheet in branch.read(line[start : start + size]):
            if sheet.config == config and (len(found) < count or sheet.commit in found):
                found.setdefault(sheet.commit, []).append(sheet.record)
        start, size = start + size, size * 6
    return {c: sorted(found[c], key=lambda run: run.time) for c in reversed(line) if c in found}


def whole_history(source: git.Repo, folder: Path, branch: DataBranch) -> dict[str, list[Sheet]]:
    """By config: the runs of HEAD and all its first parents, oldest first."""
    if not branch.fetch(whole=True):
        return {}
    line = first_parents(source, folder, branch.credentials, "HEAD", ALL)
    order = {commit: index for index, commit in enumerate(reversed(line))}
    found: dict[str, list[Sheet]] = {}
    for sheet in sorted(branch.read(line), key=lambda sheet: (order[sheet.commit], sheet.time)):
        found.setdefault(sheet.config, []).append(sheet)
    return found
