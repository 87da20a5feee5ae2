"""Runs the command line, and turns errors into exit codes."""

import gc
import io
import sys

import click

from bot.commands.cli import laggard
from bot.errors import INTERRUPTED, LaggardError, UsageError
from bot.words import printable


def main() -> None:
    gc.set_threshold(200_000)  # collecting during imports frees nothing, and takes a tenth of them
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a runner's locale may be ASCII
    try:
        laggard.main(prog_name="laggard", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(UsageError.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except (LaggardError, OSError) as error:
        click.echo("laggard: " + "\n".join(map(printable, str(error).splitlines())), err=True)
        sys.exit(getattr(error, "exit_code", LaggardError.exit_code))
    except Exception:  # Python's own exit code, 1, would read as a confirmed slowdown
        sys.excepthook(*sys.exc_info())
        sys.exit(LaggardError.exit_code)
