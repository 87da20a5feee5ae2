"""Releases of onnxruntime-web, fetched once and verified."""

import base64
import contextlib
import fnmatch
import hashlib
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from bot.errors import BenchmarkError
from bot.process import environment
from bot.results.short_hash import digest

NAME = "onnxruntime-web"
ENTRY, BINARIES = "dist/ort.{}.min.mjs", "dist/ort-wasm*"
KEPT = ("package.json", ENTRY.format("*"), BINARIES)
VERSION = re.compile(r"\d+\.\d+\.\d+[\w.+-]*")
TIMEOUT, LONGEST_ERROR = 600, 300
OWN_COPY = f'install {NAME} with `setup`, as in setup = "npm ci"'


class Release(NamedTuple):
    version: str
    integrity: str


PINNED = Release(
    "1.31.1",
    "sha512-5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw==",
)


def fetched(release: Release, project: Path) -> Path:
    """The package's folder. npm runs in `project`, whose settings may name a registry."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "laggard").absolute()
    if (folder := cache / f"{NAME}-{digest(repr(release), 32)}").is_dir():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            archive = _download(release, project, Path(scratch))
            _verify(archive, release)
            _unpack(archive, unpacked := Path(scratch, "package"))
            with contextlib.suppress(OSError):  # another job was quicker
                unpacked.rename(folder)
    except OSError as error:
        raise BenchmarkError(
            f"Cannot keep {NAME} in {cache}: {error.strerror}. "
            "Set XDG_CACHE_HOME to another folder."
        ) from None
    return folder


def _download(release: Release, project: Path, folder: Path) -> Path:
    wanted = f"{NAME}@{release.version}"
    if not shutil.which("npm"):
        raise BenchmarkError(
            f"There is no npm on the PATH to fetch {wanted}. "
            "Install Node.js, as with `apt-get install npm` or actions/setup-node."
        )
    command = ["npm", "pack", wanted, "--ignore-scripts", "--loglevel=error"]
    try:
        subprocess.run(
            [*command, f"--pack-destination={folder}"],
            cwd=project,
            env=environment.for_models(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        said = " ".join((error.stderr or b"nothing").decode(errors="replace").split())
        raise BenchmarkError(
            f"npm could not fetch {wanted}. Check its registry, or {OWN_COPY}. "
            f"It said: {said[:LONGEST_ERROR]}"
        ) from None
    return next(folder.glob("*.tgz"))


def _verify(archive: Path, release: Release) -> None:
    with archive.open("rb") as content:
        found = base64.b64encode(hashlib.file_digest(content, "sha512").digest()).decode()
    if f"sha512-{found}" not in release.integrity.split():
        raise BenchmarkError(
            f"The {NAME} {release.version} that npm fetched does not have the expected integrity "
            "hash. Check npm's registry, and package-lock.json if there is one."
        )


def _unpack(archive: Path, folder: Path) -> None:
    (folder / "dist").mkdir(parents=True)
    with tarfile.open(archive) as members:
        for member in members:
            name = member.name.partition("/")[2]
            is_kept = name.count("/") < 2 and any(fnmatch.fnmatch(name, kept) for kept in KEPT)
            if is_kept and member.isfile() and (content := members.extractfile(member)):
                (folder / name).write_bytes(content.read())
