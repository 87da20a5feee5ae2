"""The command that shows Laggard at work."""

from pathlib import Path

import click

from bot.commands.progress_bar import open_with_progress
from bot.errors import LaggardError


@click.command()
def demo() -> None:
    """Catch a real slowdown in a small made-up project. Needs no token and no network.

    \b
      laggard demo
    """
    import tempfile

    site = Path(tempfile.mkdtemp(prefix="laggard-demo-"))
    with open_with_progress() as resources:
        from bot.commands import demo_project as flow
        from bot.publish import wording
        from bot.publish.markdown import summary

        recorded, report = flow.demo(resources, site)
    for commit in recorded:
        click.echo(f"Recorded {commit.head[:7]} on laggard-data: {wording.headline(commit)}")
    if not report.alerts:
        raise LaggardError(f"The demo's slowdown was not confirmed. {wording.headline(report)}.")
    click.echo(
        "\nOne commit swaps Relu for Softplus. On its pull request, Laggard would comment:\n"
    )
    click.echo(summary.render(report, summary.COMMENT_BYTES, pushed=report.head))
    click.echo(f"\nThe dashboard: {(site / 'index.html').as_uri()}")
