"""A model whose outputs feed its next call."""

import pytest
from support import graphs
from support.models import WIDTH
from support.project import entry


def listener(keeps_all, state="memory"):
    """Works on what it has heard: on all of it, or on the last frame."""
    start = 0 if keeps_all else -1
    return graphs.parsed(f"""(float[1, {WIDTH}] frame, float[rows, {WIDTH}] {state})
        => (float[?, {WIDTH}] y, float[?, {WIDTH}] next_{state}) {{
        heard = Concat<axis=0>({state}, frame)
        start = Constant<value_ints=[{start}]>()
        end = Constant<value_ints=[99999]>()
        next_{state} = Slice(heard, start, end) {graphs.chain(f"next_{state}", "y", 4)} }}""")


def config(state, steps=200):
    return entry("m", model="m.onnx", stream={"state": state, "steps": steps})


def test_a_state_that_grows_is_slower_and_said_to_grow_even_if_renamed(project):
    project.commit({"laggard.toml": config({"kept": "next_kept"}), "m.onnx": listener(False)})
    project.write({"m.onnx": listener(True, "kept")})
    result = project.laggard("compare")
    assert (result.code, "A step of m grows from" in result.output) == (1, True)
    (evidence,) = result.data["evidence"]
    assert len(evidence["rerun"][0]["head"]["samples"]) >= 200


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"next_memory": "memory"}, "names the input 'next_memory'"),
        ({"memory": "next"}, "Its outputs: y, next_memory."),
        ({"frame": "next_memory", "memory": "y"}, "Step 2 of the stream failed"),
    ],
)
def test_a_state_that_does_not_fit_names_the_key(project, state, words):
    project.write({"laggard.toml": config(state), "m.onnx": listener(True)})
    assert words in project.laggard("run").finding()["note"]


def test_mistakes_in_the_table_are_listed(project, no_processes):
    table = {"state": {}, "step": 5}
    project.write({"laggard.toml": entry("m", model="m.onnx", stream=table, generate=True)})
    result = project.laggard("run")
    assert result.code == 2
    for words in ("stream.state", "did you mean 'steps'", "cannot go with `stream`"):
        assert words in result.output


def test_init_writes_a_stream_and_knows_a_decoder(project):
    project.write({"m.onnx": listener(False), "chat.onnx": graphs.decoder()})
    project.laggard("init")
    written = (project.path / "laggard.toml").read_text()
    assert 'stream = { state = { memory = "next_memory" } }' in written
    assert ("# generate = {" in written, "past_key" in written) == (True, False)
    assert project.laggard("run").code == 0


def counting(factor=1.0, most=9999):
    """Adds to its state in each step, and fails once that is past `most`."""
    return graphs.parsed(f"""(float[1] count) => (float[1] next_count, float[1] y) {{
        one = Constant<value_floats=[1.0]>() next_count = Add(count, one)
        factor = Constant<value_floats=[{factor}]>() scaled = Mul(count, factor)
        most = Constant<value_floats=[{most}.0]>() part = Div(count, most) at = Cast<to=7>(part)
        taken = Gather(one, at) y = Add(scaled, taken) }}""")


def test_weights_that_meet_only_the_state_are_checked(project):
    settings = config({"count": "next_count"}) + "tolerance = 1e-4\n"
    project.commit({"laggard.toml": settings, "m.onnx": counting()})
    project.write({"m.onnx": counting(factor=-0.9)})
    assert "last_step/y" in project.laggard("compare").finding(metric="outputs")["note"]


def test_several_callers_reach_the_end_of_the_stream(project):
    settings = config({"count": "next_count"}, steps=5000) + "concurrency = 4\n"
    project.write({"laggard.toml": settings, "m.onnx": counting(most=4900)})
    assert "Step 4901 of the stream failed" in project.laggard("run").finding()["note"]
