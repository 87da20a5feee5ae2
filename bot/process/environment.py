"""The variables that the user's code runs with."""

import os
import random
import re
from pathlib import Path

from bot import git
from bot.build.target import Program

WORKER_FOLDER = Path(__file__).parent.parent / "worker"
TOKENS = (
    *("LAGGARD_TOKEN", "INPUT_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"),
    *("GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN"),
    *("ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
)
THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
PAGE = 4096
SETS_PYTHONPATH = re.compile(r"(?<![^\s;&|(])PYTHONPATH=")


def for_models() -> dict[str, str]:
    return _without_tokens() | {
        "OPENBLAS_NUM_THREADS": "1",  # numpy's pool would spin beside the model
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # numbers GPUs as nvidia-smi does
    }


def for_setup(program: Program, import_log: Path | None) -> dict[str, str]:
    hook = str(WORKER_FOLDER / "import_log")
    variables = _without_tokens() | {
        "LAGGARD_HOOK": hook,
        "LAGGARD_IMPORT_LOG": str(import_log or ""),
        "LAGGARD_CHECKOUT": str(program.checkout.resolve()),
        "PYTHONPATH": os.pathsep.join(filter(None, [hook, os.environ.get("PYTHONPATH")])),
        "PATH": os.pathsep.join(_on_side(entry, program) for entry in os.get_exec_path()),
        "PWD": str(program.root),
    }
    if workspace := variables.get("GITHUB_WORKSPACE"):
        variables["GITHUB_WORKSPACE"] = _on_side(workspace, program)
    return variables


def for_programs(
    program: Program, python: str | None, threads: int, import_log: Path | None
) -> dict[str, str]:
    variables = for_setup(program, import_log) | {
        "LAGGARD_SIDE": str(program.root.resolve()),
        # Moves the stack, so that the length of a side's path cannot always favour it.
        "LAGGARD_PADDING": "x" * random.randrange(PAGE),
    }
    if python:
        variables["PATH"] = os.pathsep.join([os.path.dirname(python), variables["PATH"]])
    return variables | dict.fromkeys(THREAD_POOLS if threads else (), str(threads))


def keeping_hook(command: str) -> str:
    """`PYTHONPATH=src python` would drop the hook that gives each side its own modules."""
    return SETS_PYTHONPATH.sub(r'\g<0>"$LAGGARD_HOOK":', command)


def _on_side(folder: str, program: Program) -> str:
    """For a folder of the user's own checkout, that of the side, if it has one."""
    real, checkout = Path(os.path.realpath(folder)), program.checkout.resolve()
    if not (os.path.isabs(folder) and real.is_relative_to(checkout)):
        return folder
    twin = program.root / real.relative_to(checkout)
    return str(twin) if twin.is_dir() else folder


def _without_tokens() -> dict[str, str]:
    kept = {name: value for name, value in git.environment().items() if name not in TOKENS}
    return kept | {"ORT_DISABLE_TELEMETRY": "1"}
