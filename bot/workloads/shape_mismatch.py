"""Both sides must be fed the same, or a smaller batch would pass for a faster model."""

from collections.abc import Iterator

from bot.errors import BenchmarkError
from bot.results.evidence import Run
from bot.worker.counterparts import counterparts


def borrowed(run: Run, other: Run) -> dict[str, list[int]]:
    """The shape that `other` was given for each of `run`'s inputs."""
    return {name: other.shapes[theirs] for name, theirs in _matched(run, other)}


def mismatch(base: Run, head: Run) -> BenchmarkError | None:
    """Sizes that are fixed on both sides may differ: then the change is the model's own."""
    for name, theirs in _matched(head, base):
        before, after = base.shapes[theirs], head.shapes[name]
        axes = zip(before, after, base.axes[theirs], head.axes[name], strict=True)
        if any(old != new and (old, new) != (was, now) for old, new, was, now in axes):
            return BenchmarkError(
                f"The input {name!r} would be {before} on base and {after} on head, as one side "
                "fixes its size. Set `dims` to that size for this change, and to others afterwards."
            )
    return None


def _matched(run: Run, other: Run) -> Iterator[tuple[str, str]]:
    """Only inputs of one rank."""
    named = counterparts(run.shapes, other.shapes).items()
    return ((a, b) for a, b in named if len(run.shapes[a]) == len(other.shapes[b]))
