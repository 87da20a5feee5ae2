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


def products(length, axis="rows", small="x"):
    """`small` is what it works on where there are under 100 rows."""
    return graphs.parsed(f"""(float[{axis}, {WIDTH}] x) => (float[?, {WIDTH}] y) {{
        size = Size(x) few = Constant<value_int={100 * WIDTH}>() is_small = Less(size, few)
        other = Neg(x) given = Where(is_small, {small}, x)
        {graphs.chain("given", "y", length)} }}""")


@pytest.mark.parametrize("axis", ["old", "?"])
def test_the_base_s_calls_vary_too_if_its_axis_had_another_name(project, axis):
    project.commit({"laggard.toml": config({"between": [1, 512]}), "m.onnx": products(4, axis)})
    project.write({"m.onnx": products(5)})
    pair = project.laggard("compare").data["evidence"][0]["screening"][0]
    assert pair["base"]["mean_batch"] == pair["head"]["mean_batch"] < 300


def test_outputs_are_checked_at_the_smallest_size_too(project):
    settings = config({"between": [1, 512]}, tolerance=1e-4, quality="cosine")
    project.commit({"laggard.toml": settings, "m.onnx": products(1)})
    project.write({"m.onnx": products(1, small="other")})
    result = project.laggard("compare")
    assert "smallest/y" in result.finding(metric="outputs")["note"]
    assert result.finding(metric="quality")["head"] == pytest.approx(-1)


def test_a_range_that_another_key_overrides_is_refused(project):
    settings = config({"between": [1, 512]}, shapes={"x": [4, WIDTH]})
    project.write({"laggard.toml": settings, "m.onnx": products(1)})
    assert "`between` cannot vary 'rows'" in project.laggard("run").finding()["note"]


def test_a_range_in_the_defaults_leaves_a_decoder_generating(project):
    settings = "[defaults]\ndims.rows.between = [1, 8]\n" + entry("m", model="m.onnx")
    project.write({"laggard.toml": settings, "m.onnx": graphs.decoder()})
    assert "per_token" in project.laggard("run").values()
