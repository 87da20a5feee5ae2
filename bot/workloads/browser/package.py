"""Which onnxruntime-web a side has: the one it installs, the one it locks, or else the pinned."""

import filecmp
import json
import posixpath
import re
from pathlib import Path

from bot.build.builder import Builder, normal_path
from bot.build.checkouts import Commit, Side
from bot.build.pin_changes import NOT_THE_PROJECT
from bot.config import Case
from bot.errors import BenchmarkError
from bot.workloads.browser import npm
from bot.workloads.browser.npm import NAME, OWN_COPY, Release

PLACE = f"node_modules/{NAME}"
PLACES = (PLACE, f"node_modules/.pnpm/{PLACE}")
NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json")
MANIFESTS = ("package.json", *NPM_LOCKS, "yarn.lock", "pnpm-lock.yaml", "bun.lock")
MENTION = re.compile(rf"""(?<![\w-]){NAME}(@|["']?:)""")
OLDEST = (1, 22)
"""The first to tell the types and shapes of a model's inputs."""


def manifests(side: Side) -> dict[str, str]:
    """The text of npm's files, and those of its likes, that depend on the package."""
    paths = {*MANIFESTS}
    if commit := side if isinstance(side, Commit) else side.last_commit:
        paths |= {*commit.mirror.modes(commit.label, "-r")}
        paths |= set() if isinstance(side, Commit) else {*side.changed_since(commit.label)}
    own = (p for p in paths if posixpath.basename(p) in MANIFESTS and "node_modules/" not in p)
    return {path: text for path in sorted(own) if MENTION.search(text := side.read(path) or "")}


def find(builder: Builder, case: Case, texts: dict[str, str]) -> Path:
    """Its folder. `texts` are the side's manifests."""
    found: dict[str, Path | Release] = {**_locked(texts)}
    chosen = case.benchmark.provider_options.get(case.provider, {}).get("package")
    named = [] if chosen is None else [normal_path(str(chosen))]
    if case.benchmark.setup:
        root, folders = builder.workdir(case.benchmark).root, {"", *map(posixpath.dirname, texts)}
        places = [*found, *named, *(posixpath.join(f, p) for f in folders for p in PLACES)]
        found |= {place: (root / place).resolve() for place in places if (root / place).is_dir()}
    if named and named[0] not in found:
        raise BenchmarkError(
            f"provider_options.{case.provider}.package is {named[0]}, which neither `setup` makes "
            f"nor a package-lock.json lists. Write a folder such as web/{PLACE}."
        )
    own = {found[p]: p for p in named or sorted(found) if named or not NOT_THE_PROJECT.search(p)}
    if len(own) > 1:
        raise BenchmarkError(
            f"The project has {NAME} in {' and '.join(own.values())}. Choose one, as in "
            f'provider_options.{case.provider}.package = "{min(own.values())}".'
        )
    if not own and (needing := [path for path in texts if not NOT_THE_PROJECT.search(path)]):
        raise BenchmarkError(
            f"{needing[0]} asks for {NAME}, but no package-lock.json has its release and hash. "
            f"Commit one, or {OWN_COPY}."
        )
    source = next(iter(own), npm.PINNED)
    return source if isinstance(source, Path) else npm.fetched(source, builder.checkout)


def version(folder: Path) -> str:
    try:
        found = str(json.loads((folder / "package.json").read_bytes())["version"])
    except (OSError, ValueError, LookupError, TypeError):
        raise BenchmarkError(f"{NAME} has no package.json to read. Install it again.") from None
    if tuple(map(int, re.findall(r"\d+", found)[:2])) < OLDEST:
        raise BenchmarkError(
            f"{NAME} {found} cannot tell a model's inputs. "
            f"Upgrade it to {OLDEST[0]}.{OLDEST[1]} or newer."
        )
    return found


def files(folder: Path, backend: str) -> list[Path]:
    """Those that a page may load. The first is the one to import."""
    if not (entry := folder / npm.ENTRY.format(backend)).is_file():
        raise BenchmarkError(f"{NAME} lacks {npm.ENTRY.format(backend)}. Install it again.")
    return [entry, *sorted(folder.glob(npm.BINARIES))]


def are_same(one: list[Path], other: list[Path]) -> bool:
    return one == other or (
        [file.name for file in one] == [file.name for file in other]
        and all(filecmp.cmp(*both, shallow=False) for both in zip(one, other, strict=True))
    )


def _locked(texts: dict[str, str]) -> dict[str, Release]:
    """By the folder in which `npm ci` would put each."""
    found = {}
    for path in (path for path in texts if posixpath.basename(path) in NPM_LOCKS):
        try:
            for place, entry in (
                json.loads(texts[path].lstrip("\ufeff")).get("packages", {}).items()
            ):
                if f"/{place}".endswith(f"/{PLACE}") and "integrity" in entry:
                    release = Release(entry["version"], str(entry["integrity"]))
                    if not npm.VERSION.fullmatch(release.version):
                        raise ValueError
                    found[posixpath.join(posixpath.dirname(path), place)] = release
        except (ValueError, LookupError, TypeError, AttributeError):
            raise BenchmarkError(f"{path} is damaged. Write it again with `npm install`.") from None
    return found
