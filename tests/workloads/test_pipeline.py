"""An encoder and its decoders generate together."""

import pytest
from support import graphs
from support.project import entry

SHORT = {"prompt_tokens": 8, "new_tokens": 4}


@pytest.mark.parametrize(
    ("slower", "metric", "file"),
    [
        ({"encoder": 24}, "first_token", "encoder_model.onnx"),
        ({"prompt": 24, "shift": 1.0}, "first_token", "decoder_model.onnx"),
        ({"step": 12}, "per_token", "decoder_with_past_model.onnx"),
    ],
)
def test_a_cause_names_the_file_and_the_phase(project, slower, metric, file):
    config = entry("m", model="t5/decoder_model.onnx", generate=SHORT)
    project.commit({"laggard.toml": config, **graphs.exported()})
    project.commit(graphs.exported(**slower))
    result = project.laggard("compare", "HEAD~", "HEAD")
    found = result.finding(metric=metric)
    assert (found["verdict"], found["cause"]["op_type"]) == ("slower", "MatMul")
    assert f"`{file}`" in found["why"] and found["explanation"]["phase"] == metric
    (other,) = {"first_token", "per_token"} - {metric}
    assert result.finding(metric=other)["verdict"] != "slower"


def test_the_encoder_s_outputs_are_checked_and_it_cannot_go_missing(project):
    config = entry("m", model="t5", generate=SHORT, tolerance=1e-4)
    project.commit({"laggard.toml": config, **graphs.exported()})
    project.write(graphs.exported(shift=1.0))
    assert (
        "encoder/last_hidden_state" in project.laggard("compare").finding(metric="outputs")["note"]
    )
    project.write({"t5/encoder_model.onnx": None})
    assert "The head has no encoder" in project.laggard("compare").finding()["note"]


def test_prompt_lengths_are_swept_through_the_encoder(project):
    config = entry("m", model="t5", generate={"prompt_tokens": [8, 24], "new_tokens": 2})
    project.write({"laggard.toml": config, **graphs.exported()})
    evidence = project.laggard("run").data["evidence"]
    fed = {each["benchmark"]: each["alone"][0]["shapes"]["attention_mask"] for each in evidence}
    assert fed == {"m[prompt_tokens=8]": [1, 8], "m[prompt_tokens=24]": [1, 24]}


def test_init_writes_one_entry_for_an_export(project):
    project.commit(graphs.exported())
    project.laggard("init")
    result = project.laggard("run")
    (name,) = {each["benchmark"] for each in result.data["evidence"]}
    assert result.values(name)["model_size"] == sum(
        m.ByteSize() for m in graphs.exported().values()
    )


@pytest.mark.parametrize("model", ["t5/decoder_model_int8.onnx", "t5/*.onnx"])
def test_a_quantised_decoder_gets_the_plain_encoder_once(project, model):
    files = {
        name.replace("model.", "model_int8.") if "decoder" in name else name: content
        for name, content in graphs.exported().items()
    }
    config = "[defaults]\ngenerate.new_tokens = 2\n" + entry("m", model=model)
    project.write({"laggard.toml": config, **files})
    sizes = [each["alone"][0]["model_size"] for each in project.laggard("run").data["evidence"]]
    assert sizes == [sum(content.ByteSize() for content in files.values())]
