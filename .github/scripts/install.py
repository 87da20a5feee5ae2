"""Makes the action's private environment, for one job.

Any earlier job can have written to the cache. So it holds only wheels, and each is checked against
the action's own pins, then unpacked from the very bytes that were checked.
"""

import contextlib
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ACTION = Path(__file__).parents[2]
PINS = ACTION / "config/requirements.txt"
LARGEST_WHEEL = 500_000_000
UNUSED = re.compile(
    r"/tests/|\.pyi$|^onnxruntime/(transformers/|quantization/|capi/libonnxruntime\.so)"
    r"|^onnx/(backend/test/|.*\.(cc|h)$)"
)
# The steps import nearly all of these, and would compile them on one core.
IMPORTED = re.compile(r"(github|requests|urllib3|pydantic/_internal|numpy/(_core|lib))/\w+\.py")


def install(home: Path) -> None:
    kind = repr((sys.implementation.cache_tag, sysconfig.get_platform(), platform.libc_ver()))
    key = hashlib.sha256(PINS.read_bytes() + kind.encode()).hexdigest()[:16]
    cached = Path(os.environ.get("RUNNER_TOOL_CACHE") or home.parent, "laggard", key)
    if not (wheels := verified(cached)):
        with tempfile.TemporaryDirectory(dir=home.parent) as folder:
            fresh = download(Path(folder))
            if not (wheels := verified(fresh)):
                sys.exit("pip did not fetch the pinned wheels.")
            with contextlib.suppress(OSError):  # not writable, or another job was first
                keep(fresh, cached)
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    with ThreadPoolExecutor() as pool:
        unpacked = pool.map(lambda wheel: unpack(wheel, packages), wheels)
        # Copied, since building a wheel would need more packages.
        caches = shutil.ignore_patterns("__pycache__")
        precompile([shutil.copytree(ACTION / "bot", packages / "bot", ignore=caches)])
        list(unpacked)


def verified(folder: Path) -> list[bytes]:
    """The wheels, largest first, or none unless each pinned package has exactly one."""
    owners = {
        digest: pin.partition("==")[0]
        for pin in PINS.read_text().replace("\\\n", "").splitlines()
        for digest in re.findall(r"sha256:(\w+)", pin)
    }
    try:
        files = [f for f in folder.iterdir() if f.is_file() and f.stat().st_size < LARGEST_WHEEL]
        wheels = [file.read_bytes() for file in files]
    except OSError:
        return []
    with ThreadPoolExecutor() as pool:
        found = pool.map(lambda wheel: owners.get(hashlib.sha256(wheel).hexdigest(), ""), wheels)
    is_whole = sorted(found) == sorted(set(owners.values()))
    return sorted(wheels, key=len, reverse=True) if is_whole else []


def download(folder: Path) -> Path:
    venv.create(folder / "pip", symlinks=True, with_pip=True)
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary", ":all:"]
    if offline := os.environ.get("LAGGARD_WHEELS"):
        options += ["--no-index", "--find-links", offline]
    command = [str(folder / "pip/bin/python"), "-I", "-m", "pip", "download", *options]
    # The job's own pip settings may name an index, but must not constrain this install.
    environment = {name: value for name, value in os.environ.items() if name != "PIP_CONSTRAINT"}
    subprocess.run([*command, "-r", PINS, "-d", folder / "wheels"], env=environment, check=False)
    return folder / "wheels"


def keep(wheels: Path, cached: Path) -> None:
    """Other jobs see all of the folder or none of it."""
    cached.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cached.parent) as staging:
        shutil.copytree(wheels, f"{staging}/new")
        with contextlib.suppress(FileNotFoundError):
            cached.rename(f"{staging}/old")
        os.rename(f"{staging}/new", cached)


def unpack(wheel: bytes, packages: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        names = [name for name in archive.namelist() if not UNUSED.search(name)]
        archive.extractall(packages, names)
    precompile([packages / name for name in names if IMPORTED.fullmatch(name)])


def precompile(paths: list[Path]) -> None:
    if paths:
        subprocess.run([sys.executable, "-I", "-S", "-m", "compileall", "-qq", *paths], check=False)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
