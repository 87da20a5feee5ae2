import itertools
import sys
import time

import pytest
from support.workloads import open_workloads, two_models

from bot.host import machine
from bot.process import schedule
from bot.process.worker import Worker
from bot.workloads.onnx import session_settings


def test_sides_that_do_not_fit_together_take_turns_by_process(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda _: 0)
    base, head = two_models(tmp_path)
    with open_workloads(tmp_path) as workloads:
        pair = workloads.of(head.case).pair(base, head, 0)
    assert len(pair.base.samples) == len(pair.head.samples) > 0
    assert "do not fit in memory" in workloads.context.notes[0]


@pytest.mark.skipif(sys.platform != "linux", reason="the processes must share a clock")
def test_long_calls_alternate_in_slices_and_count_only_their_own(tmp_path, monkeypatch):
    both, resume, order = two_models(tmp_path, "dims = { batch = 400 }"), Worker.resume, []
    plans = [schedule.plan(call, 0, both[0].case) for call in (0.05, 0.5)]
    assert [bool(plan.slice) for plan in plans] == [False, True]
    with open_workloads(tmp_path) as workloads:
        model = workloads.of(both[0].case)
        with model.sampler(both[0]) as base, model.sampler(both[1]) as head:
            monkeypatch.setattr(Worker, "resume", lambda w, s: order.append(w) or resume(w, s))
            start = time.perf_counter()
            runs = model.play(both, [base, head], schedule.Schedule(3, 0, 1, slice=0.001))
            elapsed = time.perf_counter() - start
            switches = sum(one is not other for one, other in itertools.pairwise(order))
    assert switches > 3 * 2 + 2
    assert [len(run.samples) for run in runs] == [3, 3]
    # By each worker's own clock, the calls would add up to twice the time that passed.
    assert elapsed / 20 < sum(runs[0].samples + runs[1].samples) <= elapsed


def test_each_model_has_its_own_tensorrt_engines(tmp_path):
    both = two_models(tmp_path, 'providers = "tensorrt"\ndevice = 2')
    base, head, again = (session_settings.describe(t, [0], tmp_path) for t in (*both, both[1]))
    assert base["provider_options"] != head["provider_options"] == again["provider_options"]
    assert head["provider_options"]["device_id"] == "2"
    assert (head["io_binding"], head["cpus"]) == (True, [])
