"""The command line. Each command imports what it needs, so that it starts quickly."""

import contextlib
import gc
import io
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from bot.errors import LaggardError, UsageError

if TYPE_CHECKING:
    from bot.flows.workshop import Workshop
    from bot.model import Calibration, Progress, Report

FILE = click.Path(dir_okay=False, path_type=Path)
INTERRUPTED = 130


def _writable(_context: click.Context, _option: click.Parameter, file: Path | None) -> Path | None:
    if file and not os.access(file if file.exists() else file.parent, os.W_OK):
        raise click.BadParameter(f"cannot write {file}. Does its folder exist?")
    return file


def common_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--json", type=FILE, callback=_writable, help="Write the result as data."),
        click.option(
            "--only", multiple=True, metavar="NAME", help="Only this benchmark. Repeatable."
        ),
        click.option("--config", type=FILE, help="Default: laggard.toml at the repository's root."),
    ):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="laggard")
def laggard() -> None:
    """Find slowdowns in ONNX models, and confirm each before reporting it.

    \b
    Exit codes: 0 no confirmed slowdown, 1 a confirmed slowdown or a broken limit,
    2 wrong usage or config, 3 a benchmark or the machinery failed.
    """


@laggard.command()
@click.argument("base", required=False)
@click.argument("head", required=False)
@common_options
def compare(
    base: str | None,
    head: str | None,
    config: Path | None,
    only: tuple[str, ...],
    json: Path | None,
) -> None:
    """Compare two commits, or two model files.

    BASE defaults to the merge base with the default branch, and HEAD to the working tree.

    \b
      laggard compare main my-branch --only encoder
      laggard compare old.onnx new.onnx
    """
    with _workshop() as workshop:
        from bot.flows.compare import compare_files, compare_revisions
        from bot.flows.workspace import Workspace

        models = [
            side for side in (base, head) if side and side.lower().endswith((".onnx", ".ort"))
        ]
        if base and head and (len(models) == 2 or (os.path.isfile(base) and os.path.isfile(head))):
            report = compare_files(workshop, Path(base), Path(head), config, only)
        elif any(map(os.path.isfile, models)):
            raise UsageError("Give two model files or two commits, not one of each.")
        else:
            report = compare_revisions(Workspace(workshop, Path.cwd(), config, only), base, head)
    _finish(report, json)


@laggard.command()
@common_options
def run(config: Path | None, only: tuple[str, ...], json: Path | None) -> None:
    """Measure the working tree alone.

    \b
      laggard run --json results.json
    """
    with _workshop() as workshop:
        from bot.flows import run as flow
        from bot.flows.workspace import Workspace

        workspace = Workspace(workshop, Path.cwd(), config, only)
        report = flow.run(workspace, workspace.working_tree())
    _finish(report, json)


@laggard.command()
@click.argument("commit", default="HEAD")
@common_options
def record(commit: str, config: Path | None, only: tuple[str, ...], json: Path | None) -> None:
    """Measure a commit, check recent ones, and push to the branch laggard-data.

    \b
      laggard record main
    """
    with _workshop() as workshop:
        from bot.flows.record import data_branch, measure_commit, store
        from bot.flows.workspace import Workspace

        workspace = Workspace(workshop, Path.cwd(), config, only)
        report = measure_commit(workspace, commit)
        try:
            store(report, data_branch(workspace))
        except LaggardError:
            _show(report, json)
            raise
    click.echo(f"Stored {report.head[:7]} on laggard-data.")
    _finish(report, json)


@laggard.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def publish(file: Path) -> None:
    """Store the report of a `record` whose push failed.

    \b
      laggard publish report.json
    """
    with _workshop() as workshop:
        from bot import git
        from bot.flows.record import store
        from bot.formats import report_file
        from bot.store.branch import DataBranch

        report = report_file.load(file)
        store(report, DataBranch(git.discover(Path.cwd()), workshop.scratch / "data"))
    click.echo(f"Stored {report.head[:7]} on laggard-data.")


@laggard.command()
@common_options
def calibrate(config: Path | None, only: tuple[str, ...], json: Path | None) -> None:
    """Measure this runner's noise, and suggest thresholds.

    \b
      laggard calibrate --only encoder
    """
    with _workshop() as workshop:
        import rich

        from bot.flows import calibrate as flow
        from bot.flows.workspace import Workspace
        from bot.render import terminal

        result = flow.calibrate(Workspace(workshop, Path.cwd(), config, only))
    _save(result, json)
    rich.print(terminal.calibration(result))
    click.echo(terminal.thresholds_as_toml(result))
    sys.exit(LaggardError.exit_code if result.failures else 0)


@laggard.command()
def demo() -> None:
    """Catch a real slowdown in a small made-up project. Needs no token and no network."""
    with _workshop() as workshop:
        from bot.flows import demo as flow
        from bot.render import comment, words

        recorded, report = flow.demo(workshop)
    for commit in recorded:
        click.echo(f"Recorded {commit.head[:7]} on laggard-data: {words.headline(commit)}")
    if not (body := comment.compose(report, None)):
        raise LaggardError(f"The demo's slowdown was not confirmed. {words.headline(report)}.")
    click.echo("\nA pull request swaps Relu for Softplus. Laggard would comment:\n")
    click.echo(body.partition("\n")[2])


@contextlib.contextmanager
def _workshop() -> Iterator["Workshop"]:
    if sys.platform == "win32":
        raise UsageError("Laggard needs Linux or macOS. On Windows, run it under WSL.")
    from bot.flows.workshop import open_workshop

    with _progress_bar() as progress, open_workshop(progress) as workshop:
        workshop.launchers.start(None, 1)  # imports the runtime while this imports the rest
        yield workshop


@contextlib.contextmanager
def _progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        yield lambda _step, _done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from bot.render.words import printable

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    # Drawn between pairs, as a refresh thread would disturb the timing.
    with Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda step, done: bar.update(
            task, description=printable(step), completed=done, refresh=True
        )


def _save(result: "Report | Calibration", file: Path | None) -> None:
    if file:
        from bot.formats import report_file

        file.write_bytes(report_file.dump(result))


def _show(report: "Report", file: Path | None) -> None:
    import rich

    from bot.render import terminal

    _save(report, file)
    rich.print(terminal.report(report))


def _finish(report: "Report", file: Path | None) -> NoReturn:
    _show(report, file)
    sys.exit(report.exit_code)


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
        from bot.render.words import printable

        click.echo("laggard: " + "\n".join(map(printable, str(error).splitlines())), err=True)
        sys.exit(getattr(error, "exit_code", LaggardError.exit_code))
    except Exception:  # Python's own exit code, 1, would read as a confirmed slowdown
        sys.excepthook(*sys.exc_info())
        sys.exit(LaggardError.exit_code)
