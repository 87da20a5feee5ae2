"""The host and its GPU. NVML's answers are made up: these tests never see a real GPU."""

import contextlib
import itertools
import math
import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pynvml
import pytest
from support import models
from support.project import CONFIG, Project

from bot import config
from bot.build.builder import subject_of_file
from bot.errors import TimedOutError
from bot.host import gpu, machine
from bot.host.cgroups import Cgroups
from bot.host.lock import host_lock
from bot.process import schedule
from bot.process.launchers import Launcher, Launchers
from bot.process.worker import Worker
from bot.workloads.onnx import session_settings
from bot.workloads.testbed import Bench, Match

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
VERSION_2 = {
    "self": "0::/jobs/one",
    "jobs/one/cpu.max": "max 100000",
    "jobs/cpu.max": "150000 100000",
    "jobs/memory.max": "1000",
    "jobs/memory.stat": "anon 300\nfile 600",
}
VERSION_1 = {
    "self": "3:cpu,cpuacct:/one\n2:memory:/one",
    "cpu,cpuacct/cpu.cfs_quota_us": "-1",
    "cpu,cpuacct/one/cpu.cfs_quota_us": "150000",
    "cpu,cpuacct/one/cpu.cfs_period_us": "100000",
    "memory/one/memory.limit_in_bytes": "1000",
    "memory/one/memory.stat": "cache 600\ntotal_rss 300",
}


def match(folder, settings=""):
    Project(folder).write({"a.onnx": models.dense(0), "b.onnx": models.dense(1)})
    (case,) = config.expand(config.parse(CONFIG + settings, ""))
    return Match(case, *(subject_of_file(folder / name, None) for name in ("a.onnx", "b.onnx")))


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limits_are_respected(tmp_path, files):
    Project(tmp_path).write(files)
    cgroups = Cgroups(tmp_path, tmp_path / "self")
    assert (cgroups.cpu_quota(), machine.free_memory(cgroups)) == (1.5, 700)
    assert len(machine.usable_cpus(cgroups)) == 1


def test_throttling_is_reported(tmp_path):
    Project(tmp_path).write({"self": "0::/", "cpu.stat": "nr_throttled 5"})
    cgroups = Cgroups(tmp_path, tmp_path / "self")
    watch = machine.Watch(cgroups)
    Project(tmp_path).write({"cpu.stat": "nr_throttled 12"})
    assert cgroups.cpu_quota() == math.inf
    assert "The CPU quota throttled this job 7 times." in watch.disturbances()


@linux_only
def test_affinity_is_respected():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert machine.usable_cpus(Cgroups()) == [min(allowed)]
    finally:
        os.sched_setaffinity(0, allowed)


def test_a_second_job_waits_for_the_first():
    waiting, entered = threading.Event(), threading.Event()

    def second_job():
        with host_lock(lambda *_: waiting.set()):
            entered.set()

    with host_lock(lambda *_: None):
        threading.Thread(target=second_job).start()
        assert waiting.wait(60)
        assert not entered.is_set()
    assert entered.wait(60)


def test_a_launcher_serves_one_round():
    with contextlib.closing(Launchers()) as launchers:
        first = launchers.get(None)
        assert launchers.get(None) is first
        launchers.next_round()
        assert launchers.get(None) is not first


def test_sides_that_do_not_fit_together_take_turns_by_process(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda _: 0)
    with contextlib.closing(Launchers()) as launchers:
        bench = Bench(launchers, tmp_path)
        pair = bench.pair(match(tmp_path), 0)
    assert len(pair.base.samples) == len(pair.head.samples) > 0
    assert "do not fit in memory" in bench.notes[0]


@linux_only
def test_long_calls_alternate_in_slices_and_count_only_their_own(tmp_path, monkeypatch):
    both, resume, order = match(tmp_path, "dims = { batch = 400 }"), Worker.resume, []
    plans = [schedule.plan(call, 0, both.case, schedule.PAIRED) for call in (0.05, 0.5)]
    assert [bool(plan.slice) for plan in plans] == [False, True]
    with contextlib.closing(Launchers()) as launchers:
        bench = Bench(launchers, tmp_path)
        with (
            bench.contender(both.case, both.base, "base") as base,
            bench.contender(both.case, both.head, "head") as head,
        ):
            monkeypatch.setattr(Worker, "resume", lambda w, s: order.append(w) or resume(w, s))
            start = time.perf_counter()
            runs = bench.play(both.case, [base, head], schedule.Schedule(3, 0, 1, slice=0.001))
            elapsed = time.perf_counter() - start
    assert sum(one is not other for one, other in itertools.pairwise(order)) > 3 * 2 + 2
    assert [len(run.samples) for run in runs] == [3, 3]
    # By each worker's own clock, the calls would add up to twice the time that passed.
    assert elapsed / 20 < sum(runs[0].samples + runs[1].samples) <= elapsed


def test_a_call_that_hangs_in_slices_times_out(tmp_path):
    project = Project(tmp_path)
    project.write({"f.py": "import time\ndef prepare():\n    time.sleep(99)"})
    with contextlib.closing(Launcher(None, "Function", cwd=tmp_path)) as launcher:
        launcher.wait_until_ready()
        with contextlib.closing(Worker(launcher, timeout=0.2)) as worker:
            worker.request("load", job={"function": "f.py:prepare", "cpus": [], "feed": ""})
            with pytest.raises(TimedOutError):
                while worker.resume(0.01) is None:
                    pass


def test_each_model_has_its_own_tensorrt_engines(tmp_path):
    both = match(tmp_path, 'providers = "tensorrt"\ndevice = 2')
    base, head, again = (
        session_settings.describe(both.case, subject, True, [0], tmp_path)
        for subject in (both.base, both.head, both.head)
    )
    assert base["provider_options"] != head["provider_options"] == again["provider_options"]
    assert (head["provider_options"]["device_id"], head["io_binding"], head["cpus"]) == (
        "2",
        True,
        [],
    )


def test_the_gpu_is_the_one_that_cuda_would_use(monkeypatch):
    answers = {
        "nvmlInit": lambda: None,
        "nvmlSystemGetDriverVersion": lambda: "580.1",
        "nvmlDeviceGetHandleByIndex": lambda index: index,
        "nvmlDeviceGetIndex": lambda handle: handle,
        "nvmlDeviceGetName": lambda _: "Card",
        "nvmlDeviceGetMemoryInfo": lambda _: SimpleNamespace(used=3, free=5),
        "nvmlDeviceGetComputeRunningProcesses": lambda _: [1, 2, 3],
        "nvmlDeviceGetCurrentClocksEventReasons": lambda _: 0x40,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(pynvml, name, answer)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5,3")
    found = gpu.find(1)
    assert (found.description, found.memory()) == ("Card (GPU 3, driver 580.1)", (3, 5))
    assert [len(found.disturbances(own)) for own in (2, 3)] == [2, 1]
    assert gpu.find(2) is None


def test_nothing_heavy_is_imported_before_the_first_worker_starts():
    code = "import sys, bot.compare.commits; print({'numpy', 'onnx', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
