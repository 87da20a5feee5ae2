"""Catches installs that give both sides the same code, where no change could ever show."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlparse

from bot import git
from bot.errors import BenchmarkError

INSTALLED = re.compile(r".*/(?:site|dist)-packages/")


def require_own_imports(imported: set[str], root: Path, checkout: Path, sides: Path) -> None:
    """Fail if a `setup` in `root` imported the project from any other copy of it."""
    root, checkout, sides = root.resolve(), checkout.resolve(), sides.resolve()
    installed = {match[0] for file in imported if (match := INSTALLED.match(file))}
    sources = {
        Path(file).resolve()
        for file in imported
        if file.startswith("/") and not INSTALLED.match(file)
    }
    sources |= _local_installs(installed, imported)
    foreign = [path for path in sorted(sources) if not path.is_relative_to(root)]
    tracked = {checkout / path for path in git.Repo(checkout).entries("ls-files")}
    tracked |= {file.parent for file in tracked if file.name in ("pyproject.toml", "setup.py")}
    for path in foreign:
        if path in tracked or path.is_relative_to(sides):
            name = path.relative_to(checkout) if path in tracked else path.name
            raise BenchmarkError(
                f"`setup` imported {'the project' if path.is_dir() else name} from another "
                "checkout, so both sides would run the same code. Install it within `setup`: "
                "`python -m venv .venv && .venv/bin/pip install . && .venv/bin/python export.py`."
            )


def _local_installs(folders: Iterable[str], imported: set[str]) -> set[Path]:
    """The folders that imported packages were copied from, by `pip install FOLDER`."""
    import importlib.metadata  # slow to import, and only `setup` needs it

    origins = set()
    for package in importlib.metadata.distributions(path=list(folders)):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if "dir_info" in origin and not origin["dir_info"].get("editable"):
            files = {str(package.locate_file(file)) for file in package.files or ()}
            if files & imported:
                origins.add(Path(unquote(urlparse(origin["url"]).path)).resolve())
    return origins
