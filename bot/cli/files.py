"""The commands that read files of results."""

from pathlib import Path

import click

from bot.cli import options, output


@click.command()
@click.argument("file", type=options.EXISTING)
@options.json
def show(file: Path, json: Path | None) -> None:
    """Print a file of results or a profile, whichever tool wrote it.

    \b
      laggard show pytest-benchmark.json
    """
    import rich

    from bot.flows.show import read_anything
    from bot.formats.profiles import measurements
    from bot.model.profile import Profile
    from bot.model.results import Listing
    from bot.render import profiles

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
    from bot.flows import merge as flow

    output.finish(flow.merge(files), json)
