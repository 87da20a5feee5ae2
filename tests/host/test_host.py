"""The host and its GPU. NVML's answers are made up: these tests never see a real GPU."""

import math
import os
import sys
import threading
from types import SimpleNamespace

import pynvml
import pytest
from support.project import Project

from bot.host import gpu, machine
from bot.host.cgroups import Cgroups
from bot.host.cpus import usable_cpus
from bot.host.lock import host_lock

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


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limits_are_respected(tmp_path, files):
    Project(tmp_path).write(files)
    cgroups = Cgroups(tmp_path, tmp_path / "self")
    assert (cgroups.cpu_quota(), machine.free_memory(cgroups)) == (1.5, 700)
    assert len(usable_cpus(cgroups)) == 1


def test_throttling_is_reported(tmp_path):
    Project(tmp_path).write({"self": "0::/", "cpu.stat": "nr_throttled 5"})
    cgroups = Cgroups(tmp_path, tmp_path / "self")
    watch = machine.Counters(cgroups)
    Project(tmp_path).write({"cpu.stat": "nr_throttled 12"})
    assert cgroups.cpu_quota() == math.inf
    assert "The CPU quota throttled this job 7 times." in watch.disturbances()


@linux_only
def test_affinity_is_respected():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert usable_cpus(Cgroups()) == [min(allowed)]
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
