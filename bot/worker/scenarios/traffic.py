"""A sample is one call, of a round in which sizes vary. Every process has the same round."""

import math
import random
import statistics
from collections.abc import Callable
from typing import Any

from ..inputs.feed import feed_for, shapes_of
from ..inputs.generated import count_tokens
from ..onnx import binding
from .single_call import SingleCall


class Traffic(SingleCall):
    def __init__(self, session: Any, job: dict[str, Any]) -> None:
        super().__init__(session, job)
        axes = job["traffic"]
        self._sizes = list(zip(*(_drawn(name, axes[name], job["round"]) for name in axes)))
        self._feeds = {
            sizes: feed_for(session, job | {"dims": job["dims"] | dict(zip(axes, sizes))})
            for sizes in set(self._sizes)
        }
        fed = [shapes_of(self._feeds[sizes]) for sizes in self._sizes]
        varied = [name for name in job["required_axes"] if len(set(axes.get(name, ()))) > 1]
        if varied and all(each == fed[0] for each in fed):
            raise ValueError(
                f"`between` cannot vary {varied[0]!r}, as `shapes` or `rows` sets its size. "
                "Remove one of them."
            )
        self.tokens = round(statistics.fmean(map(count_tokens, fed)))
        stacked = ([shape[0] for shape in each.values() if shape[1:]] or [1] for each in fed)
        self.mean_batch = statistics.fmean(batches[0] for batches in stacked)
        self.rewind()

    def rewind(self) -> None:
        self.seek(0)

    def seek(self, call: int) -> None:
        self._made = call

    def checked(self) -> dict[str, tuple[Any, dict[str, Any]]]:
        smallest = self._feeds[min(self._feeds, key=math.prod)]
        return {"": (self._session, self.feed), "smallest": (self._session, smallest)}

    def bind(self) -> dict[str, Callable[[], object]]:
        calls = {s: binding.bind(self._session, feed, self._job) for s, feed in self._feeds.items()}

        def call() -> object:
            sizes = self._sizes[self._made % len(self._sizes)]
            self._made += 1
            try:
                return calls[sizes]()
            except Exception as error:  # the runtime's errors share no narrower class
                fed = shapes_of(self._feeds[sizes])
                raise ValueError(f"A call on {fed} failed. Narrow `between`. {error}") from error

        return {"": call}


def _drawn(axis: str, bounds: list[int], count: int) -> list[int]:
    """Evenly spread, so that no luck enters. The largest leads, to be the first run."""
    low, high = bounds
    sizes = [round(low + (high - low) * index / (count - 1)) for index in range(count - 1)]
    return [high, *random.Random(axis).sample(sizes, len(sizes))]


prepare = Traffic
