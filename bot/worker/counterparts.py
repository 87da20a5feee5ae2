"""Which input or output of one side is which of the other."""

from collections.abc import Collection


def counterparts(ours: Collection[str], theirs: Collection[str]) -> dict[str, str]:
    """Matched by name, and the renamed ones in order."""
    new, gone = [n for n in ours if n not in theirs], [n for n in theirs if n not in ours]
    renamed = dict(zip(new, gone)) if len(new) == len(gone) else {}
    return {**{name: name for name in ours if name in theirs}, **renamed}
