"""Catches installs that give both sides the same code, where no change could ever show."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlparse

from bot.errors import BenchmarkError
from bot.process.environment import WORKER_FOLDER, Workdir

INSTALLED = re.compile(r".*/(?:site|dist)-packages/")


def require_own_imports(what: str, log: Path, workdir: Workdir) -> set[str]:
    """Fail if the log has any other copy of the project. Returns the files that it lists."""
    root, checkout, sides = map(Path.resolve, (workdir.root, workdir.checkout, workdir.sides))
    # The worker is Laggard's, even where the project under test is Laggard too.
    files = os.fsdecode(log.read_bytes()).splitlines()
    imported = {file for file in files if not file.startswith(f"{WORKER_FOLDER}/")}
    installed = {match[0] for file in imported if (match := INSTALLED.match(file))}
    sources = {
        Path(file).resolve()
        for file in imported
        if file.startswith("/") and not INSTALLED.match(file)
    }
    sources |= _local_installs(installed, imported)
    foreign = [path for path in sorted(sources) if not path.is_relative_to(root)]
    for path in foreign:
        if (is_users := _is_of_project(path, checkout)) or path.is_relative_to(sides):
            name = path.relative_to(checkout) if is_users else path.name
            raise BenchmarkError(
                f"{what} imported {'the project' if path.is_dir() else name} from another "
                "checkout, so both sides would run the same code. Install it within `setup`: "
                "`python -m venv .venv && .venv/bin/pip install . && .venv/bin/python export.py`."
            )
    return imported


def _is_of_project(path: Path, checkout: Path) -> bool:
    """Built files count, though git ignores them. An interpreter that is kept there does not."""
    inside = (folder for folder in path.parents if checkout in folder.parents)
    return path.is_relative_to(checkout) and not any(
        (folder / "bin/python").exists() for folder in inside
    )


def _local_installs(folders: Iterable[str], imported: set[str]) -> set[Path]:
    """The folders that imported packages were copied from, by `pip install FOLDER`."""
    import importlib.metadata  # slow to import, and models do not need it

    origins = set()
    for package in importlib.metadata.distributions(path=list(folders)):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if "dir_info" in origin and not origin["dir_info"].get("editable"):
            files = {str(package.locate_file(file)) for file in package.files or ()}
            if files & imported:
                origins.add(Path(unquote(urlparse(origin["url"]).path)).resolve())
    return origins
