"""Both sides of a pair get the same calls and corrections, and answer for their children."""

import itertools
import sys

import pytest
from support.project import entry

from bot.process.schedule import Schedule
from bot.results.evidence import Pair, Run
from bot.stats import metric_values
from bot.worker.run_queue import SharedRunQueue

BRIEF = {"threshold": "1000000%", "budget": "1 ms"}
COUNTS = """
import concurrent.futures, os, time

def prepare():
    log = open(os.environ["TMPDIR"] + f"/{{os.getpid()}}.calls", "wb", 0)
    pool = concurrent.futures.ThreadPoolExecutor(1)
    return lambda: log.write(b".") and {}
"""
FORKS = """
import os, pathlib, time

def prepare():
    shared, (ready, tell) = b"x" * 40_000_000, os.pipe()
    folder = pathlib.Path(os.environ["TMPDIR"])
    for _ in range(2):
        if not (pid := os.fork()):
            own = b"y" * 30_000_000
            os.write(tell, b".")
            time.sleep(99)
        os.read(ready, 1)
    (folder / f"{pid}.pid").touch()
    def call():
        for other in {file.stem for file in folder.glob("*.pid")} - {str(pid)}:
            if (status := pathlib.Path("/proc", other, "status")).exists():
                (folder / status.read_text().split("State:")[1].split()[0]).touch()
    return call
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_a_side_that_hands_its_work_to_a_thread_is_treated_like_the_other(project, tmp_path):
    config = entry("f", function="f.py:prepare", **BRIEF)
    project.commit({"laggard.toml": config, "f.py": COUNTS.format("0")})
    project.write({"f.py": COUNTS.format("[pool.submit(time.sleep, 0.002)]")})
    pairs = project.laggard("compare").data["evidence"][0]["screening"]
    assert len({file.stat().st_size for file in tmp_path.glob("temp/*.calls")}) == 1
    assert min(pairs[0]["head"]["samples"]) >= 0.002


@on_linux
def test_a_functions_children_add_up_and_rest_with_it(project, tmp_path):
    project.commit({"laggard.toml": entry("f", function="f.py:prepare", **BRIEF), "f.py": FORKS})
    project.write({"f.py": FORKS + "# changed"})
    result = project.laggard("compare")
    assert 100e6 < result.finding("f", "peak_memory")["head"] < 140e6
    assert (tmp_path / "temp/T").exists()
    pairs = result.data["evidence"][0]["screening"]
    assert not any(any(pair[side]["waits"]) for pair in pairs for side in ("base", "head"))


@on_linux
def test_waits_on_one_cpu_add_up_to_at_most_the_time_without_it(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0})
    monkeypatch.setattr("time.process_time_ns", itertools.count(step=10).__next__)
    monkeypatch.setattr(SharedRunQueue, "_waits", lambda _: [4, 3])
    (queue := SharedRunQueue()).wait(0)
    assert [queue.wait(elapsed) for elapsed in (30, 15, 10)] == [7, 5, 0]


@on_linux
def test_a_commands_children_add_up(project):
    child = f"{sys.executable} -S -c \"import time; own = b'x' * 50_000_000; time.sleep(0.3)\""
    config = entry("c", command="sh job.sh", budget="1 ms")
    project.commit({"laggard.toml": config, "job.sh": f"{child} & {child}; wait"})
    assert 100e6 < project.laggard("run").values("c")["peak_memory"] < 140e6


def test_sides_that_run_one_after_the_other_get_the_same_turns():
    plan = Schedule(turns=20, dropped=1, kept=30, seed=7)
    assert plan.kept_by_turn() == plan.kept_by_turn()


def test_waits_stay_in_calls_only_if_they_were_sliced():
    def change(sliced):
        sides = Run([1.0] * 3, [0.0] * 3, sliced=sliced), Run([2.0] * 3, [1.0] * 3, sliced=sliced)
        return metric_values.log_change(Pair(*sides, 1.0), "latency")

    assert change(sliced=False) == 0 < change(sliced=True)


def test_one_clean_call_does_not_give_its_side_another_rule():
    base, head = Run([1.5, 2.0, 2.0], [0, 1, 1]), Run([2.0] * 3, [1.0] * 3)
    assert metric_values.log_change(Pair(base, head, 1.0), "latency") == 0
