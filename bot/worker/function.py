"""A user's Python function, which returns the callable to time."""

import contextlib
import functools
import importlib.util
import os
import resource
import sys
import time
import traceback
import types
from collections.abc import Callable, Iterator
from typing import Any

from . import unfinished
from .devices import cuda
from .devices.queues import Queues
from .run_queue import SharedRunQueue
from .timing import Timed

LEAST_OWN = 0.2  # of a call that waits for a device


class Function(Timed):
    queue: SharedRunQueue

    def load(self, job: dict[str, Any]) -> dict[str, Any]:
        if job["cpus"] and sys.platform == "linux":
            os.sched_setaffinity(0, job["cpus"])
        path, _, name = job["function"].rpartition(":")
        feed, self._queues, self._is_waiting = _feed(job), Queues(), False
        start = time.perf_counter()
        with reporting():
            prepare = getattr(import_file(path), name, None)
            call = prepare() if callable(prepare) else None
            self._drain()
        load_time = time.perf_counter() - start
        if not callable(call):
            fault = "returns nothing to call" if callable(prepare) else f"is not defined in {path}"
            raise ValueError(f"`{name}` {fault}. It must return the callable to time.")
        self.phases = {"": _bind(call, feed)}
        start = time.perf_counter()
        with reporting():
            result = self.phases[""]()
            self._drain()
            first_run = time.perf_counter() - start
            # Only such a callable pays for having its results searched.
            if unfinished.finish(result):
                first_run = time.perf_counter() - start
                self.phases = {"": unfinished.finishing(self.phases[""])}
            self._wait_in_each_call()
        self.queue, self._reaped = SharedRunQueue(), _reaped()
        shapes = {key: list(item.shape) for key, item in feed.items() if hasattr(item, "shape")}
        return {
            "load_time": load_time,
            "first_run": first_run,
            "shapes": shapes,
            "axes": {key: list(shape) for key, shape in shapes.items()},
            "runtime": getattr(sys.modules.get("onnxruntime"), "__version__", ""),
            "gpus": cuda.gpus(),
        }

    def time(self, calls: int, repeats: int = 1) -> dict[str, Any]:
        with reporting():
            timings = super().time(calls, repeats)
            if self._is_waiting:
                cost, own = self._queues.idle_cost(), timings["phases"][""]
                own[:] = [
                    (end, max(length - cost, length * LEAST_OWN), wait) for end, length, wait in own
                ]
            self._wait_in_each_call()  # a device may come into use late
        unfinished.refuse_any(self.returned)
        return timings

    def _drain(self) -> bool:
        """Whether it uses a device that queues work."""
        uses_device = self._queues.discover()
        self._queues.wait()
        return uses_device

    def _wait_in_each_call(self) -> None:
        if self._drain() and not self._is_waiting:
            self.phases, self._is_waiting = {"": self._queues.waiting(self.phases[""])}, True

    def helpers(self) -> dict[str, Any]:
        """Whether threads, or children that have ended, spoil the count of its waits."""
        return {"threads": self.queue.is_misleading(), "children": _reaped() != self._reaped}

    def log_imports(self) -> dict[str, Any]:
        sys.modules["laggard_hook"].write_log()  # a worker is killed, and never exits
        return {}


def _reaped() -> int:
    """Grows with each child that ends, however brief."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def import_file(path: str) -> types.ModuleType:
    # Its folder comes last, as benchmarks/tokenizer.py may well import a `tokenizer`.
    sys.path.append(os.path.dirname(os.path.abspath(path)))
    name = os.path.normpath(path).removesuffix(".py").replace("/", ".")
    spec = importlib.util.spec_from_file_location(name, os.path.abspath(path))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _feed(job: dict[str, Any]) -> dict[str, Any]:
    if not job["feed"]:
        return {}
    from . import value_file  # a function without inputs needs no numpy
    from .inputs import resizing

    feed = value_file.load(job["feed"])
    if job["fed"]:
        return {
            k: resizing.repeat(v, job["fed"][k]) if k in job["fed"] else v for k, v in feed.items()
        }
    signature = {name: [None] * getattr(item, "ndim", 0) for name, item in feed.items()}
    return resizing.resize(feed, signature, job["rows"], {})


def _bind(call: Callable[..., object], feed: dict[str, Any]) -> Callable[[], object]:
    """Several inputs go by name, if they have names."""
    if feed and (len(feed) == 1 or all(name.isdigit() for name in feed)):
        return functools.partial(call, *feed.values())
    return functools.partial(call, **feed) if feed else call


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """An exception's text may hold anything, so it goes to the log and not into a report."""
    try:
        yield
    except (unfinished.UnfinishedError, cuda.DeviceError):
        raise
    except BaseException as error:
        theirs = error.__traceback__
        while theirs and theirs.tb_frame.f_globals.get("__package__") == __package__:
            theirs = theirs.tb_next
        traceback.print_exception(type(error), error, theirs)
        sys.stderr.flush()
        if isinstance(error, ModuleNotFoundError):
            raise ValueError(
                f"The function's interpreter has no module {error.name!r}. Set `python` to one "
                "that has it, or install it with `setup`."
            ) from None
        root = os.getcwd() + "/"
        frames = [f for f in traceback.extract_tb(theirs) if root in f.filename]
        place = "".join(f" at {f.filename.removeprefix(root)}:{f.lineno}" for f in frames[-1:])
        raise ValueError(
            f"The function raised {type(error).__name__}{place}. The log has its traceback."
        ) from None
