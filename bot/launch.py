"""The `laggard` command. Installed as `_laggard`, because `bot` may be the user's own package."""

import os
import sys


def main() -> None:
    theirs = {os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    sys.path.sort(key=lambda entry: entry in theirs)
    from bot.commands.main import main as run

    run()
