"""A model with a KV cache is timed as it is used."""

import pytest
from support import graphs, models
from support.project import entry

from bot.worker.inputs import kv_cache, shapes

SHORT = {"prompt_tokens": 8, "new_tokens": 4}


@pytest.mark.parametrize(
    ("slower", "metric", "other", "words"),
    [
        ({"step": 12}, "per_token", "first_token", "in each token after the first"),
        ({"prompt": 12}, "first_token", "per_token", "in the prompt"),
    ],
)
def test_each_phase_has_its_verdict_and_its_cause(project, slower, metric, other, words):
    config = entry("m", model="m.onnx", generate=SHORT)
    project.commit({"laggard.toml": config, "m.onnx": graphs.decoder()})
    project.write({"m.onnx": graphs.decoder(**slower)})
    result = project.laggard("compare")
    found = result.finding(metric=metric)
    assert (found["verdict"], found["cause"]["op_type"]) == ("slower", "MatMul")
    assert words in found["why"]
    assert result.finding(metric=other)["verdict"] != "slower"


def test_what_is_timed_follows_from_the_model_and_the_config(project):
    config = entry("unasked", model="m.onnx") + entry("off", model="m.onnx", generate=False)
    config += entry("steps", model="step.onnx")
    config += entry("chosen", model="m.onnx", values={"use_cache_branch": True})
    files = {"m.onnx": graphs.decoder(), "step.onnx": graphs.decoder(length=1)}
    project.write({"laggard.toml": config, **files})
    result = project.laggard("run")
    phases = {
        name: sorted(result.values(name).keys() & {"first_token", "per_token"})
        for name in ("unasked", "off", "steps", "chosen")
    }
    both = ["first_token", "per_token"]
    assert phases == {"unasked": both, "off": [], "steps": ["per_token"], "chosen": []}
    assert (result.code, "tokens/s" in result.output) == (0, True)


def test_a_prompt_that_fills_the_context_is_shortened(project):
    model = graphs.decoder()
    model.graph.initializer.append(models.constant("places", [0.0] * 128))
    model.graph.node.add(op_type="Gather", input=["places", "position_ids"], output=["placed"])
    model.graph.output.add(name="placed")
    project.write({"laggard.toml": entry("m", model="m.onnx"), "m.onnx": model})
    result = project.laggard("run")
    assert (result.code, "its prompt was shortened" in result.output) == (0, True)


def test_a_model_without_tokens_cannot_generate(project):
    config = entry("m", model="m.onnx", generate=SHORT)
    project.write({"laggard.toml": config, "m.onnx": graphs.moded()})
    assert "`generate` needs an input of tokens" in project.laggard("run").finding()["note"]


@pytest.mark.parametrize(
    ("given", "made", "is_cache"),
    [
        ("past_key_values.10.key", "present.10.key", True),
        ("past_key_values.1.key", "present.10.key", False),
        ("past_0", "present_0", True),
        ("cache_k", "new_cache_k", True),
        ("kv_in", "kv_out", True),
        ("input_ids", "output_ids", False),
    ],
)
def test_a_cache_is_known_by_its_names(given, made, is_cache):
    found = kv_cache.presents({given: ["batch", "length", 8]}, ["logits", made])
    assert found == ({given: made} if is_cache else {})


@pytest.mark.parametrize(
    ("name", "axes", "shape"),
    [
        ("past_key", ["batch", "past_length", 8], [1, 0, 8]),
        ("past_values", ["batch", "past_length", 8], [1, 128, 8]),
        ("audio", ["time", "batch", 8], [128, 1, 8]),
    ],
)
def test_only_a_cache_starts_empty(name, axes, shape):
    assert shapes.resolve({name: axes}, {}, {}, {}) == {name: shape}
