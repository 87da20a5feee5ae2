"""Runs the step that action.yml names."""

import gc
import os
import secrets
import sys
from importlib import import_module
from pathlib import Path

from bot import git
from bot.commands.action.step import Step
from bot.errors import INTERRUPTED, LaggardError
from bot.publish.github import events


def _run(name: str, step: Step) -> int:
    try:
        activity = events.activity(step.env)
        if isinstance(activity, events.Skipped):
            return step.skip(activity.reason)
        git.trust_other_owners(Path(step.env["LAGGARD_HOME"], "gitconfig"))
        # Only publishing needs PyGithub, which is slow to import.
        module = import_module(f"{__package__}.{'publish' if name == 'publish' else 'measure'}")
        return int(getattr(module, name.replace("-", "_"))(step, activity))
    except KeyboardInterrupt:
        step.clear_scratch()
        return INTERRUPTED
    except Exception as error:
        if not isinstance(error, LaggardError | OSError):
            sys.excepthook(*sys.exc_info())
        return step.fail(error)


def run_step(name: str) -> int:
    step = Step(dict(os.environ))
    os.environ.pop("LAGGARD_TOKEN", None)
    pause = secrets.token_hex(16)
    print(f"::stop-commands::{pause}", flush=True)  # nothing that the user prints is a command
    status = _run(name, step)
    print("", f"::{pause}::", *step.annotations, sep="\n")
    return status


if __name__ == "__main__":
    gc.set_threshold(200_000)  # collecting during imports frees nothing
    # One stream, or the user's output could overtake the line that pauses workflow commands.
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    sys.exit(run_step(sys.argv[1]))
