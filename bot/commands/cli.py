"""Each command's arguments and help. What it does is in the module of its name."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import click

from bot.errors import UsageError

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
Declaration = Callable[[], None]


class LazyCommand(click.Command):
    """Imports its module only once the arguments are sound, so that help is quick."""

    def invoke(self, ctx: click.Context) -> None:
        assert self.callback
        import_module(f"bot.commands.{self.callback.__name__}").main(**ctx.params)


class MeasuringCommand(LazyCommand):
    """Its first launcher imports the runtime while this process imports the command."""

    def invoke(self, ctx: click.Context) -> None:
        if sys.platform == "win32":
            raise UsageError("Laggard needs Linux or macOS. On Windows, run it under WSL.")
        from bot.process.scratch_and_launchers import (
            open_resources,  # would slow help down by a third
        )

        with open_resources(lambda _step, _done: None) as resources:
            resources.launchers.start(None, 1)
            ctx.params["resources"] = resources
            super().invoke(ctx)


def _writable(_context: click.Context, _option: click.Parameter, file: Path | None) -> Path | None:
    if file and not os.access(file if file.exists() else file.parent, os.W_OK):
        raise click.BadParameter(f"cannot write {file}. Does its folder exist?")
    return file


def _together(*options: Callable[[Declaration], Declaration]) -> Callable[..., Declaration]:
    def decorate(command: Declaration) -> Declaration:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


json_option = click.option(
    "--json", type=FILE, callback=_writable, help="Write the result as data."
)
common_options = _together(
    click.option("--config", type=FILE, help="Default: laggard.toml at the repository's root."),
    click.option("--only", multiple=True, metavar="NAME", help="Only this benchmark. Repeatable."),
    json_option,
)
job_options = _together(
    click.option("--shard", default="", metavar="I/N", help="Only the Ith of N shares of cases."),
    click.option("--runner", default="", metavar="KIND", help="This runner's kind, for a merge."),
    click.option("--runners", default="", metavar="KINDS", help="All to be merged, as in cpu,gpu."),
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="laggard")
def laggard() -> None:
    """Find slowdowns in ONNX models, and confirm each before reporting it.

    \b
    Exit codes: 0 no confirmed slowdown, 1 a confirmed slowdown or a broken limit,
    2 wrong usage or config, 3 a benchmark or the machinery failed.
    """


laggard.command_class = LazyCommand


@laggard.command(short_help="Write a first config and workflow.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Where the workflow finds Laggard.")
def init() -> None:
    """Write laggard.toml for this repository's models, and a workflow. Overwrites nothing.

    \b
      laggard init --action my-org/laggard@main
    """


@laggard.command(cls=MeasuringCommand)
@click.argument("base", required=False)
@click.argument("head", required=False)
@common_options
@job_options
def compare() -> None:
    """Compare two commits, two model files or two profiles.

    BASE defaults to the merge base with the default branch, and HEAD to the working tree.

    \b
      laggard compare main my-branch --only encoder
      laggard compare old.onnx new.onnx
      laggard compare old-profile.json new-profile.json
    """


@laggard.command(cls=MeasuringCommand)
@common_options
@job_options
@click.option("--csv", type=FILE, callback=_writable, help="Write the results as CSV.")
def run() -> None:
    """Measure the working tree alone.

    \b
      laggard run --json results.json --csv results.csv
    """


@laggard.command(cls=MeasuringCommand)
@common_options
def calibrate() -> None:
    """Measure this runner's noise, and suggest thresholds.

    \b
      laggard calibrate --only encoder
    """


@laggard.command(
    cls=MeasuringCommand, short_help="Measure a commit, store it, and check recent ones."
)
@click.argument("commit", default="HEAD", metavar="[COMMIT | OLD..NEW]")
@common_options
@job_options
def record() -> None:
    """Measure a commit, check recent ones, and push to the branch laggard-data.

    A range fills in the commits that have no results yet, so it resumes where it stopped.

    \b
      laggard record main
      laggard record main~50..main
    """


@laggard.command(short_help="Try a config on a history.")
@click.argument("file", required=False, type=EXISTING)
@common_options
def replay() -> None:
    """Show what the config would have raised on the stored history, or on a file.

    The file is a data.js of github-action-benchmark, or a CSV with the columns commit,
    benchmark, value and unit, oldest first.

    \b
      laggard replay --config stricter.toml history.csv
    """


@laggard.command("import", short_help="Store another tool's history.")
@click.argument("file", type=EXISTING)
@click.option("--config", type=FILE, help="The config whose history this is.")
def import_() -> None:
    """Bring a data.js of github-action-benchmark, or a CSV history, into laggard-data.

    \b
      git show origin/gh-pages:dev/bench/data.js > data.js
      laggard import data.js
    """


@laggard.command(short_help="Turn the stored history into a static site.")
@click.argument("folder", default="laggard-site", type=click.Path(file_okay=False, path_type=Path))
@click.option("--allow-private", is_flag=True, help="Build in a private repository's workflow too.")
def dashboard() -> None:
    """Turn the branch laggard-data into a site that opens from disk or GitHub Pages.

    \b
      laggard dashboard site && open site/index.html
    """


@laggard.command(short_help="Comment or store a saved report.")
@click.argument("file", type=FILE_OR_FOLDER)
@click.option("--config", default="laggard.toml", help="The config that the report must be of.")
@click.option("--id", "job_id", default="", help="The input id of the job that measured.")
def publish() -> None:
    """Comment a fork's report, or store that of a `record` whose push failed.

    It comments in a workflow_run job, with the token in GITHUB_TOKEN, and runs no code from the
    pull request. Anywhere else it stores.

    \b
      laggard publish report.json
    """


@laggard.command()
@click.argument("file", type=EXISTING)
@json_option
def show() -> None:
    """Print a file of results or a profile, whichever tool wrote it.

    \b
      laggard show pytest-benchmark.json
    """


@laggard.command(short_help="Join the reports of several jobs.")
@click.argument("files", nargs=-1, required=True, type=FILE_OR_FOLDER)
@json_option
def merge() -> None:
    """Join the reports of shards and runners, or pool sessions of one benchmark.

    A folder stands for every *.json below it.

    \b
      laggard merge shard-*.json --json report.json
    """


@laggard.command(cls=MeasuringCommand)
def demo() -> None:
    """Catch a real slowdown in a small made-up project. Needs no token and no network.

    \b
      laggard demo
    """
