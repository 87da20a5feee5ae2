"""Callers that share one session."""

import threading
import time

import pytest
from support import graphs, models
from support.project import entry

from bot.worker.callers import Callers
from bot.worker.scenarios import Scenario


class Sleeping(Scenario):
    """Notes which call it makes, and how many are under way."""

    def __init__(self, log, fails_at=None):
        self.log, self.fails_at = log, fails_at

    def seek(self, call):
        self.next = call

    def bind(self):
        def call():
            self.log.append((self.next, threading.get_ident()))
            time.sleep(0.001)
            if self.next == self.fails_at:
                raise ValueError("failed")

        return {"": call}


def test_all_callers_share_one_sequence_of_calls():
    log = []
    callers = Callers([Sleeping(log) for _ in range(3)], [])
    for start in (0, 30):
        log.clear()
        assert len(callers.time(30)["phases"][""]) == 30
        assert {call for call, _ in log} >= set(range(start, start + 30))
        assert len({thread for _, thread in log}) == 3


def test_a_failure_in_one_caller_ends_them_all():
    with pytest.raises(ValueError, match="failed"):
        Callers([Sleeping([], fails_at=5) for _ in range(3)], []).time(30)


def test_throughput_and_p95_are_gated(project):
    config = entry("m", model="m.onnx", concurrency=3, dims={"batch": 4})
    project.commit({"laggard.toml": config, "m.onnx": models.dense()})
    project.write({"m.onnx": models.slow()})
    result = project.laggard("compare")
    rate = result.finding(metric="throughput")
    assert (result.code, rate["gated"], result.finding(metric="p95")["gated"]) == (1, True, True)
    assert rate["head"] < rate["base"] and rate["change"] > 0.4
    assert result.finding()["cause"]["op_type"] == "Softplus"
    values = result.values()
    assert values["throughput"] == pytest.approx(3 / values["mean"], rel=0.5)


def test_it_goes_with_traffic_streams_and_generation(project):
    stream = {"state": {"x0": "x4"}, "steps": 8}
    config = entry("a", model="m.onnx", concurrency=[1, 2], dims={"batch": {"between": [1, 4]}})
    config += entry("b", model="m.onnx", concurrency=2, stream=stream)
    config += entry("c", model="d.onnx", concurrency=2, generate={"new_tokens": 2})
    project.write({"laggard.toml": config, "m.onnx": models.dense(), "d.onnx": graphs.decoder()})
    result = project.laggard("run")
    for name in ("a[concurrency=1]", "a[concurrency=2]", "b", "c"):
        assert result.values(name)["throughput"] > 0
    assert "per_token" in result.values("c")
