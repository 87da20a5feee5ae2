"""Turn the data branch into a static site."""

import functools
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from bot import config, git
from bot.config import naming
from bot.errors import UsageError
from bot.model.overview import Overview
from bot.render import dashboard
from bot.store import lineage
from bot.store.branch import BRANCH, DataBranch
from bot.store.timelines import timelines

# Any login in the address is left out, as the site may be published.
ADDRESS = re.compile(
    r"(?:(?P<web>https?)://|ssh://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+(?=/))?"
    r"[:/](?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


def build(folder: Path, repo: git.Repo, credentials: git.Settings = ()) -> Overview:
    if folder.exists() and any(folder.iterdir()) and not (folder / dashboard.MARK).is_file():
        raise UsageError(f"{folder} holds other files. Name a new or empty folder.")
    overview = read(repo, credentials)
    shutil.rmtree(folder / dashboard.DATA, ignore_errors=True)
    (folder / dashboard.DATA).mkdir(parents=True)
    for name, content in dashboard.files(overview):
        (folder / name).write_bytes(content)
    return overview


def read(repo: git.Repo, credentials: git.Settings) -> Overview:
    with tempfile.TemporaryDirectory(prefix="laggard-") as scratch:
        branch, folder = DataBranch(repo, Path(scratch, "data"), credentials), Path(scratch, "line")
        line = lineage.first_parents(repo, folder, credentials, "HEAD", lineage.ALL)[::-1]
        branch.fetch(whole=True)
        renaming = functools.cache(lambda path: _renaming(repo, path))
        found = timelines(branch.read(line), line, lambda path, name: renaming(path)(name))
        if not found:
            raise UsageError(
                f"{BRANCH} has no results for HEAD or its ancestors. "
                "Run `laggard record` or `laggard import` first."
            )
        about = lineage.summaries(repo, folder, line)
    commits = [(commit, *about.get(commit, (0, ""))) for commit in line]
    return Overview(web_address(repo.remote_url() or ""), commits, found, branch.notes)


def web_address(remote: str) -> str:
    if not (parts := ADDRESS.fullmatch(remote)):
        return ""
    port = parts["port"] if parts["web"] and parts["port"] else ""
    return f"{parts['web'] or 'https'}://{parts['host']}{port}/{parts['name']}"


def _renaming(repo: git.Repo, path: str) -> Callable[[str], str]:
    try:
        cases = config.expand(config.parse(repo.read("HEAD", path) or "", path))
    except UsageError:  # a config that is gone has renamed nothing
        cases = []
    return naming.renaming(cases)
