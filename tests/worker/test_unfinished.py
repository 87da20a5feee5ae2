import asyncio
import io
import multiprocessing
import subprocess
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
from types import SimpleNamespace

import pytest

from bot.worker.unfinished import UnfinishedError, finish, refuse_any


def test_work_is_awaited_wherever_it_is_in_the_result():
    with ThreadPoolExecutor(1) as executor, ThreadPool(1) as pool:
        future, later = executor.submit(time.sleep, 0.02), pool.apply_async(time.sleep, [0.04])
        (thread := threading.Timer(0.06, int)).start()
        child = subprocess.Popen(["head", "-c", "200000", "/dev/zero"], stdout=subprocess.PIPE)
        assert finish({"a": [1, (future, later)], "b": [thread, child, multiprocessing.Process()]})
        assert (future.done(), later.ready(), thread.is_alive()) == (True, True, False)
        assert child.returncode == 0


def test_of_an_objects_fields_only_futures_are_awaited():
    with ThreadPoolExecutor(1) as executor:
        result = SimpleNamespace(done=executor.submit(time.sleep, 0.02), rows=map(int, "1"))
        assert (finish([result]), result.done.done()) == (True, True)


@pytest.mark.parametrize("lazy", [map(int, "1"), filter(None, "1"), [(c for c in "1")], zip("1")])
def test_lazy_iterators_are_refused(lazy):
    with pytest.raises(UnfinishedError, match="Wrap it in `list`"):
        finish(lazy)


def test_a_pending_asyncio_future_is_refused():
    loop = asyncio.new_event_loop()
    with pytest.raises(UnfinishedError, match="Await it"):
        finish(loop.create_future())
    loop.close()


def test_ordinary_results_are_left_alone():
    (circular := []).append(circular)
    assert not finish([None, "text", {"a": (1.0,)}, iter([1]), io.StringIO(), range(9), circular])


def test_work_that_only_later_calls_leave_unfinished_is_refused():
    refuse_any({int, list})
    with pytest.raises(UnfinishedError, match="Some calls return a Future"):
        refuse_any({int, Future})
