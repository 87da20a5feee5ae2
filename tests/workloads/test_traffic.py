"""One case whose calls vary in size."""

import pytest
from support import graphs
from support.models import WIDTH
from support.project import entry


def config(sizes, **more):
    return entry("m", model="m.onnx", dims={"rows": sizes}, **more)


def encoder(is_padded):
    padding = f"""most = Constant<value_ints=[512, {WIDTH}]>()
        full = Resize(x, , , most)"""
    return graphs.parsed(f"""(float[rows, {WIDTH}] x) => (float[?, {WIDTH}] y) {{
        {padding if is_padded else "full = Identity(x)"} {graphs.chain("full", "y", 8)} }}""")


def test_padding_to_the_largest_size_is_a_slowdown(project):
    project.commit({"laggard.toml": config({"between": [1, 512]}), "m.onnx": encoder(False)})
    project.write({"m.onnx": encoder(True)})
    result = project.laggard("compare")
    assert (result.code, list(result.verdicts())) == (1, ["m"])
    base = result.data["evidence"][0]["rerun"][0]["base"]
    assert (len(base["samples"]) >= 32, base["mean_batch"]) == (True, pytest.approx(256, abs=1))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (config({"between": [9, 1]}), "dims.rows.between: write the lowest and the highest"),
        (config({"betwen": [1, 9]}), "did you mean 'between'"),
        (config({"between": [1, 9]}, generate=True), "cannot go with `between`"),
    ],
)
def test_a_wrong_range_names_its_key(project, no_processes, written, words):
    project.write({"laggard.toml": written})
    result = project.laggard("run")
    assert (result.code, words in result.output) == (2, True)
