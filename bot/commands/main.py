"""The command line. Each command imports what it needs, so that it starts quickly."""

import gc
import io
import sys

import click

from bot.commands import compare, dashboard, demo, files, history, init, measuring, publish
from bot.errors import INTERRUPTED, LaggardError, UsageError

COMMANDS = [
    init.init,
    compare.compare,
    measuring.run,
    measuring.calibrate,
    history.record,
    history.replay,
    history.import_history,
    dashboard.dashboard,
    publish.publish,
    files.show,
    files.merge,
    demo.demo,
]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="laggard")
def laggard() -> None:
    """Find slowdowns in ONNX models, and confirm each before reporting it.

    \b
    Exit codes: 0 no confirmed slowdown, 1 a confirmed slowdown or a broken limit,
    2 wrong usage or config, 3 a benchmark or the machinery failed.
    """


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
        from bot.words import printable

        click.echo("laggard: " + "\n".join(map(printable, str(error).splitlines())), err=True)
        sys.exit(getattr(error, "exit_code", LaggardError.exit_code))
    except Exception:  # Python's own exit code, 1, would read as a confirmed slowdown
        sys.excepthook(*sys.exc_info())
        sys.exit(LaggardError.exit_code)
