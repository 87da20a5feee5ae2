"""Which earlier commit a case is compared with."""

from collections.abc import Iterable, Mapping

from bot.history.detect.tracks import Track


def nearest_measured(tracks: Iterable[Track], age: Mapping[str, int]) -> str | None:
    """`age` counts first parents from the commit that is to be measured."""
    newest = [track.entries[-1] for track in tracks if track.entries]
    paired = (entry.commit for entry in newest if entry.runs[0].is_paired)
    return min(paired, key=age.__getitem__, default=None)


def standing_control(tracks: Iterable[Track], age: Mapping[str, int]) -> str | None:
    """The newest that any run named, so that jobs may finish in any order."""
    named = (
        entry.commit if run.is_control else run.control
        for track in tracks
        for entry in track.entries
        for run in entry.runs
    )
    known = [commit for commit in named if commit and commit in age]
    return min(known, key=age.__getitem__, default=None)
