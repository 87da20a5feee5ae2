"""Both sides must be fed the same, or a smaller batch would pass for a faster model."""

from collections.abc import Iterator

from bot.errors import BenchmarkError
from bot.results.evidence import Run
from bot.worker.twins import twins


def counterparts(run: Run, other: Run) -> dict[str, list[int]]:
    """The shape that `other` was given for each of `run`'s inputs."""
    return {name: other.shapes[twin] for name, twin in _twins(run, other)}


def mismatch(base: Run, head: Run) -> BenchmarkError | None:
    """Sizes that are fixed on both sides may differ: then the change is the model's own."""
    for name, twin in _twins(head, base):
        before, after = base.shapes[twin], head.shapes[name]
        axes = zip(before, after, base.axes[twin], head.axes[name], strict=True)
        if any(old != new and (old, new) != (was, now) for old, new, was, now in axes):
            return BenchmarkError(
                f"The input {name!r} would be {before} on base and {after} on head, as one side "
                "fixes its size. Set `dims` to that size for this change, and to others afterwards."
            )
    return None


def _twins(run: Run, other: Run) -> Iterator[tuple[str, str]]:
    """Only inputs of one rank."""
    named = twins(run.shapes, other.shapes).items()
    return ((a, b) for a, b in named if len(run.shapes[a]) == len(other.shapes[b]))
