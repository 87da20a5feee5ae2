"""The command that shows Laggard at work."""

from pathlib import Path

import click

from bot.cli.workshop import open_with_progress
from bot.errors import LaggardError


@click.command()
def demo() -> None:
    """Catch a real slowdown in a small made-up project. Needs no token and no network.

    \b
      laggard demo
    """
    import tempfile

    site = Path(tempfile.mkdtemp(prefix="laggard-demo-"))
    with open_with_progress() as workshop:
        from bot.flows import demo as flow
        from bot.render import markdown, words

        recorded, report = flow.demo(workshop, site)
    for commit in recorded:
        click.echo(f"Recorded {commit.head[:7]} on laggard-data: {words.headline(commit)}")
    if not report.alerts:
        raise LaggardError(f"The demo's slowdown was not confirmed. {words.headline(report)}.")
    click.echo(
        "\nOne commit swaps Relu for Softplus. On its pull request, Laggard would comment:\n"
    )
    click.echo(markdown.render(report, markdown.COMMENT_BYTES, pushed=report.head))
    click.echo(f"\nThe dashboard: {(site / 'index.html').as_uri()}")
