"""The commands that read files of results."""

from pathlib import Path

import click

from bot.commands import options, output


@click.command()
@click.argument("file", type=options.EXISTING)
@options.json
def show(file: Path, json: Path | None) -> None:
    """Print a file of results or a profile, whichever tool wrote it.

    \b
      laggard show pytest-benchmark.json
    """
    import rich

    from bot.formats.any_file import read_anything
    from bot.formats.profiles import measurements
    from bot.publish.terminal import profiles
    from bot.results.other_tools import Listing
    from bot.results.profile import Profile

    content = read_anything(file)
    if isinstance(content, Profile):
        output.save(Listing("profile", measurements(content)), json)
        rich.print(profiles.table(content))
    else:
        output.show(content, json)


@click.command(short_help="Join the reports of several jobs.")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@options.json
def merge(files: tuple[Path, ...], json: Path | None) -> None:
    """Join the reports of shards and runners, or pool sessions of one benchmark.

    A folder stands for every *.json below it.

    \b
      laggard merge shard-*.json --json report.json
    """
    from bot.merge import files as flow

    output.finish(flow.merge(files), json)
