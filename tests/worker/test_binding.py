"""I/O binding and warming up, as far as they show without a GPU."""

from types import SimpleNamespace

import numpy as np
import onnxruntime as ort
import pytest
from onnx import TensorProto, helper
from support import models

from bot.process import turns
from bot.worker.onnx import binding

JOB = {"provider": "CPUExecutionProvider", "provider_options": {}, "io_binding": True}


def session_of(model):
    return ort.InferenceSession(model.SerializeToString())


def test_strings_are_fed_without_binding():
    session = session_of(models.identity(models.tensor("text", [2], TensorProto.STRING)))
    feed = {"text": np.array(["a", "b"], object)}
    assert binding.bind(session, feed, JOB)()[0].tolist() == ["a", "b"]
    assert binding.feeding_back(session, JOB)(feed)[0].tolist() == ["a", "b"]


def test_outputs_are_bound_again_only_if_their_shape_varies(monkeypatch):
    nodes = [
        helper.make_node("Bernoulli", ["x"], ["drawn"]),
        helper.make_node("NonZero", ["drawn"], ["y"]),
    ]
    output = models.tensor("y", [1, None], TensorProto.INT64)
    session = session_of(models.build(nodes, [models.tensor("x", [500])], [output]))
    bound, plain = [], ort.IOBinding.bind_output
    monkeypatch.setattr(ort.IOBinding, "bind_output", lambda *given: bound.append(plain(*given)))
    for chance, is_steady in ((1.0, True), (0.5, False)):
        bound.clear()
        call = binding.bind(session, {"x": np.full(500, chance, "f")}, JOB)
        for _ in range(20):
            call()
        assert (len(bound) == 1) == is_steady


def test_a_call_that_returns_no_outputs_is_not_taken_for_equal_ones(monkeypatch):
    session = session_of(models.dense())
    monkeypatch.setattr(session, "run", lambda *_: [])
    with pytest.raises(ValueError, match="returned no outputs"):
        binding.outputs(session, {})


class Warming(SimpleNamespace):
    """Its calls shorten until it has made `needs` of them."""

    __hash__, made, call = object.__hash__, 0, 0.01

    def warm_up(self, calls):
        self.made += calls
        self.call = 0.002 + 0.008 * max(1 - self.made / self.needs, 0)


def test_both_sides_warm_up_until_the_later_one_is_level():
    sides = [Warming(needs=1), Warming(needs=60)]
    made = turns.warm_up_until_level(sides)
    assert sides[0].made == sides[1].made == made and 60 <= made < 120
