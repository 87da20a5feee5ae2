"""Results that stand for work which is not done yet. Each is waited for, or refused."""

import functools
import io
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any, Optional

Finish = Callable[[Any], object]
CONTAINERS = (list, tuple, set, frozenset, dict)
DEEPEST = 4


class UnfinishedError(ValueError):
    """Its text is our own, so it may go into a report."""


def finish(result: object, depth: int = DEEPEST) -> bool:
    """Waits for all the work that it stands for. Whether it stood for any."""
    kind: type = type(result)
    if own := _finisher(kind):
        own(result)
        return True
    if not depth:
        return False
    if isinstance(result, CONTAINERS):
        items = list(result.values() if isinstance(result, dict) else result)
    else:  # an object's threads and iterators are its own affair
        future = getattr(sys.modules.get("concurrent.futures"), "Future", ())
        items = [
            each for each in getattr(result, "__dict__", {}).values() if isinstance(each, future)
        ]
    if not any(map(_may_hold_work, set(map(type, items)))):
        return False
    return sum(finish(item, depth - 1) for item in items) > 0


def finishing(call: Callable[[], object]) -> Callable[[], object]:
    return lambda: finish(call())


def refuse_any(kinds: set[type]) -> None:
    """For results that were not waited for, since the first call's was finished."""
    for kind in filter(_finisher, kinds):
        raise UnfinishedError(
            f"Some calls return a {kind.__name__}, whose work would not be timed. "
            "Finish that work inside the callable."
        )


def _may_hold_work(kind: type) -> bool:
    return bool(_finisher(kind) or issubclass(kind, CONTAINERS) or kind.__dictoffset__)


@functools.cache
def _finisher(kind: type) -> Optional[Finish]:
    for module, name, own in _AWAITED:
        # A module that the user's code has not imported cannot have made the result.
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return own
    if issubclass(kind, (Awaitable, AsyncIterator)):
        return _refuse_awaitable
    is_over_data = kind.__module__ == "builtins" and kind.__name__.endswith("iterator")
    if issubclass(kind, Iterator) and not (is_over_data or issubclass(kind, io.IOBase)):
        return _refuse_iterator  # it may never end
    return None


def _refuse_awaitable(result: Any) -> None:
    if not (hasattr(result, "done") and result.done()):
        raise UnfinishedError(
            f"The callable returns an unfinished {type(result).__name__}, whose work would not be "
            "timed. Await it inside the callable, as with `asyncio.run`."
        )


def _refuse_iterator(result: object) -> None:
    raise UnfinishedError(
        f"The callable returns a lazy {type(result).__name__}, whose work would not be timed. "
        "Wrap it in `list`, or return nothing."
    )


def _join(worker: Any) -> None:
    if worker.is_alive():
        worker.join()


_AWAITED: list[tuple[str, str, Finish]] = [
    ("concurrent.futures", "Future", lambda future: finish(future.result(), 0)),
    ("multiprocessing.pool", "AsyncResult", lambda result: result.get()),
    ("threading", "Thread", _join),
    ("multiprocessing.process", "BaseProcess", _join),
    # Not `wait`, which would hang once a pipe is full.
    ("subprocess", "Popen", lambda child: child.poll() is None and child.communicate()),
]
