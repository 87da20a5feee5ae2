"""Catches installs that give both sides the same code, where no change could ever show."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote, urlparse

from bot import git
from bot.errors import BenchmarkError
from bot.measure.checkouts import Commit, Side

INSTALLED = re.compile(r".*/(?:site|dist)-packages/")
DEPENDENCY_FILE = re.compile(
    r"(requirements|constraints).*\.(txt|in)$|\.lock$|(^|/)"
    r"(pyproject\.toml|pylock.*\.toml|pixi\.toml|setup\.(py|cfg)|Pipfile|environment.*\.ya?ml)$"
)
PIN = re.compile(
    r"""(?<![\w/.-])(onnxruntime(?:[-_](?!extensions|tools|genai)[a-z]+)?)(?![\w/.-])
    (?: "\s+version\s*=\s*"([^"]+)                             # a lock file's entry
      | "?\s*[=:]\s*(?:\{[^}]*?version"?\s*[=:]\s*)?"([^"]+)   # Poetry and Pipenv
      | (?:\[[\w, ]*\])?[ (]*((?:[=<>~!]=?=?\ *[\w.*+]+[, ]*)+)  # a requirement
    )?""",
    re.VERBOSE | re.IGNORECASE,
)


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


def changed_pins(base: Commit, head: Side, changed: list[str], config: str) -> list[str]:
    """The files in which the project's onnxruntime requirement changed."""
    paths = [p for p in changed if DEPENDENCY_FILE.search(p) or p == config]
    before, after = _pins(base.read, paths), _pins(head.read, paths)
    pins_before, pins_after = set().union(*before.values()), set().union(*after.values())
    if not pins_before or not pins_after or pins_before == pins_after:
        return []
    return [path for path in paths if before[path] != after[path]]


def _pins(read: Callable[[str], str | None], paths: list[str]) -> dict[str, set[str]]:
    pins = {}
    for path in paths:
        text = re.sub(r"(^|\s)#.*", "", read(path) or "")
        found = ("".join(groups).lower().replace("_", "-") for groups in PIN.findall(text))
        pins[path] = {re.sub(r"[\s,]", "", pin) for pin in found}
    return pins
