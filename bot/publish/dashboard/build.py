"""Turn the data branch into a static site."""

import functools
import re
import shutil
from pathlib import Path

from bot import config, git
from bot.config import name_lookup
from bot.errors import UsageError
from bot.history.store.ancestors import open_history
from bot.history.store.branch import BRANCH
from bot.history.store.timelines import Overview, timelines
from bot.publish.dashboard import site_files
from bot.results.findings import Verdict
from bot.results.records import IMPORTED

# Any login in the address is left out, as the site may be published.
ADDRESS = re.compile(
    r"(?:(?P<web>https?)://|ssh://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+(?=/))?"
    r"[:/](?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


def build(folder: Path, repo: git.Repo, credentials: git.Settings = ()) -> Overview:
    if folder.exists() and any(folder.iterdir()) and not (folder / site_files.MARK).is_file():
        raise UsageError(f"{folder} holds other files. Name a new or empty folder.")
    overview = read(repo, credentials)
    shutil.rmtree(folder / site_files.DATA, ignore_errors=True)
    (folder / site_files.DATA).mkdir(parents=True)
    for name, content in site_files.files(overview):
        (folder / name).write_bytes(content)
    return overview


def read(repo: git.Repo, credentials: git.Settings) -> Overview:
    names = functools.cache(lambda path: _Names(repo, path))
    with open_history(repo, credentials) as history:
        found = timelines(
            history.files(), history.line, lambda path, name: names(path).current(name)
        )
        commits = history.commits()
    if not found:
        raise UsageError(
            f"{BRANCH} has no results for HEAD or its ancestors. "
            "Run `laggard record` or `laggard import` first."
        )
    for timeline in found:
        was_recorded = [segment.key for segment in timeline.segments] != [IMPORTED]
        if was_recorded and not names(timeline.config).is_kept(timeline.name):
            timeline.absence = Verdict.REMOVED
    return Overview(web_address(repo.remote_url() or ""), commits, found, history.branch.notes)


def web_address(remote: str) -> str:
    if not (parts := ADDRESS.fullmatch(remote)):
        return ""
    port = parts["port"] if parts["web"] and parts["port"] else ""
    return f"{parts['web'] or 'https'}://{parts['host']}{port}/{parts['name']}"


class _Names:
    """What a config says of the stored names. One that is not committed says nothing."""

    def __init__(self, repo: git.Repo, path: str) -> None:
        try:
            cases = config.expand(config.parse(repo.read("HEAD", path) or "", path))
        except UsageError:
            cases = []
        self.current = name_lookup.renaming(cases)
        self.is_kept = name_lookup.ownership(cases) if cases else lambda _name: True
