"""The command that sets a project up."""

from pathlib import Path

import click


@click.command(short_help="Write a first config and workflow.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Where the workflow finds Laggard.")
def init(action: str | None) -> None:
    """Write laggard.toml for this repository's models, and a workflow. Overwrites nothing.

    \b
      laggard init --action my-org/laggard@main
    """
    from bot.commands.init import discovery as flow
    from bot.words import printable

    for line in flow.init(Path.cwd(), action):
        click.echo(printable(line))
