"""The variables that the user's code runs with."""

import os
import random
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


def for_models() -> dict[str, str]:
    return _without_tokens() | {
        "OPENBLAS_NUM_THREADS": "1",  # numpy's pool would spin beside the model
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # numbers GPUs as nvidia-smi does
    }


def for_setup(import_log: Path | None) -> dict[str, str]:
    search_path = [str(WORKER_FOLDER / "import_log"), os.environ.get("PYTHONPATH")]
    return _without_tokens() | {
        "LAGGARD_IMPORT_LOG": str(import_log or ""),
        "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
    }


def for_programs(
    root: Path, checkout: Path, python: str | None, threads: int, import_log: Path | None
) -> dict[str, str]:
    variables = for_setup(import_log) | {
        "LAGGARD_SIDE": str(root.resolve()),
        "LAGGARD_CHECKOUT": str(checkout.resolve()),
        "PWD": str(root),
        # Moves the stack, so that the length of a side's path cannot always favour it.
        "LAGGARD_PADDING": "x" * random.randrange(PAGE),
    }
    if python:
        variables["PATH"] = os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])
    return variables | dict.fromkeys(THREAD_POOLS if threads else (), str(threads))


def _without_tokens() -> dict[str, str]:
    kept = {name: value for name, value in git.environment().items() if name not in TOKENS}
    return kept | {"ORT_DISABLE_TELEMETRY": "1"}
