"""The ways to drive a session. Each module here has a `prepare(session, job)` that returns one."""

from collections.abc import Callable
from typing import Any, Protocol


class Scenario(Protocol):
    feed: dict[str, Any]
    """The inputs of a sample's first call, which are reported and whose outputs are checked."""
    calls: dict[str, int]
    """How many each phase makes, where that is not one."""
    tokens: int
    """Those that a sample handles."""
    mean_batch: float = 0.0
    """Where the batch varies from call to call."""

    def rewind(self) -> None:
        """Where calls differ, goes back to the first."""
        return

    def seek(self, call: int) -> None:
        """Where calls differ and any may come next, goes to that one."""
        return

    def checked(self) -> dict[str, tuple[Any, dict[str, Any]]]:
        """Where one call does not show all: sessions and feeds, by the label that outputs get."""
        return {}

    def bind(self) -> dict[str, Callable[[], object]]:
        """What is timed, by phase. Together and in order, they make the calls of one sample."""
