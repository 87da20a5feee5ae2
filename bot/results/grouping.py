"""Results by case, commit or any other key."""

from collections import defaultdict
from collections.abc import Iterable


def grouped[K, V](items: Iterable[tuple[K, V]]) -> defaultdict[K, list[V]]:
    """The values of each key, in their order. Any other key has none."""
    groups = defaultdict(list)
    for key, value in items:
        groups[key].append(value)
    return groups
