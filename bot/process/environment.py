"""The variables that the user's code runs with."""

import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

from bot import git

WORKER_FOLDER = Path(__file__).parent.parent / "worker"
TOKENS = (
    *("LAGGARD_TOKEN", "INPUT_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"),
    *("GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN"),
    *("ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
)
THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
PAGE = 4096
SETS_PYTHONPATH = re.compile(r"(?<![^\s;&|(])PYTHONPATH=")


@dataclass(frozen=True)
class Workdir:
    """Where the user's own code runs."""

    root: Path
    checkout: Path
    """The user's own, which that code must not import."""
    sides: Path
    """The folder that holds every side's checkouts."""


def for_models() -> dict[str, str]:
    return _without_tokens() | {
        "OPENBLAS_NUM_THREADS": "1",  # numpy's pool would spin beside the model
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # numbers GPUs as nvidia-smi does
    }


def for_setup(workdir: Workdir, import_log: Path | None) -> dict[str, str]:
    hook = str(WORKER_FOLDER / "import_log")
    variables = _without_tokens() | {
        "LAGGARD_HOOK": hook,
        "LAGGARD_IMPORT_LOG": str(import_log or ""),
        "LAGGARD_CHECKOUT": str(workdir.checkout.resolve()),
        "PYTHONPATH": os.pathsep.join(filter(None, [hook, os.environ.get("PYTHONPATH")])),
        "PATH": os.pathsep.join(_on_side(entry, workdir) for entry in os.get_exec_path()),
        "PWD": str(workdir.root),
    }
    if workspace := variables.get("GITHUB_WORKSPACE"):
        variables["GITHUB_WORKSPACE"] = _on_side(workspace, workdir)
    return variables


def for_user_code(
    workdir: Workdir, python: str | None, threads: int, import_log: Path | None
) -> dict[str, str]:
    variables = for_setup(workdir, import_log) | {
        "LAGGARD_SIDE": str(workdir.root.resolve()),
        # Moves the stack, so that the length of a side's path cannot always favour it.
        "LAGGARD_PADDING": "x" * random.randrange(PAGE),
    }
    # JAX would take most of the GPU's memory, and leave the other side none.
    variables.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if python:
        variables["PATH"] = os.pathsep.join([os.path.dirname(python), variables["PATH"]])
    return variables | dict.fromkeys(THREAD_POOLS if threads else (), str(threads))


def keeping_hook(command: str) -> str:
    """`PYTHONPATH=src python` would drop the hook that gives each side its own modules."""
    return SETS_PYTHONPATH.sub(r'\g<0>"$LAGGARD_HOOK":', command)


def _on_side(folder: str, workdir: Workdir) -> str:
    """For a folder of the user's own checkout, that of the side, if it has one."""
    real, checkout = Path(os.path.realpath(folder)), workdir.checkout.resolve()
    if not (os.path.isabs(folder) and real.is_relative_to(checkout)):
        return folder
    twin = workdir.root / real.relative_to(checkout)
    return str(twin) if twin.is_dir() else folder


def _without_tokens() -> dict[str, str]:
    kept = {name: value for name, value in git.environment().items() if name not in TOKENS}
    return kept | {"ORT_DISABLE_TELEMETRY": "1"}
