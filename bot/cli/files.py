"""The commands that read files of results."""

from pathlib import Path

import click

from bot.cli import shared


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@shared.json_option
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
        shared.save(Listing("profile", measurements(content)), json)
        rich.print(profiles.table(content))
    else:
        shared.show(content, json)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@shared.json_option
def merge(files: tuple[Path, ...], json: Path | None) -> None:
    """Join the reports of shards and runners, or pool sessions of one benchmark.

    A folder stands for every *.json below it.

    \b
      laggard merge shard-*.json --json report.json
    """
    from bot.flows import merge as flow

    shared.finish(flow.merge(files), json)
