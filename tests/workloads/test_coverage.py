"""A pass is a claim about work that ran."""

import pytest
from support import graphs, models
from support.project import entry

from bot.formats import onnx_work
from bot.workloads.onnx import changed_work

M = entry("m", model="m.onnx")


@pytest.fixture
def compare(project):
    def compare(base, head, config=M):
        project.commit({"laggard.toml": config, "m.onnx": base})
        project.write({"m.onnx": head})
        return project.laggard("compare")

    return compare


def changed(base, head):
    found = changed_work.changes(*map(onnx_work.of_model, (base, head)))
    return [change.node.op_type for change in found if change.is_required]


def test_new_weights_and_new_names_are_no_change_of_work():
    renamed = models.dense(seed=1)
    for index, node in enumerate(renamed.graph.node):
        node.name = f"other{index}"
    assert changed(models.dense(), renamed) == []
    assert changed(graphs.moded(), graphs.moded(seed=1)) == []
    assert changed(graphs.moded(), graphs.moded(taken=3)) == ["MatMul"] * 2
    assert changed(models.dense(), models.slow()) == ["Softplus"] * 4


def test_work_that_moves_to_another_branch_is_a_change():
    assert changed(graphs.moded(1, 3), graphs.moded(3, 1)) == ["MatMul"] * 2


def test_a_changed_branch_is_reached_and_is_a_case_of_its_own(compare, project):
    result = compare(graphs.moded(), graphs.moded(taken=8))
    assert result.verdicts() == {"m": "unchanged", "m[when mode=7]": "slower"}
    assert result.finding("m[when mode=7]")["cause"]["op_type"] == "MatMul"
    assert project.laggard("compare", "--only", "m[when mode=7]").code == 1


def test_a_loop_is_given_trips_enough_to_show_its_body(compare):
    assert compare(graphs.counted(1), graphs.counted(6)).verdicts()["m[when trips=16]"] == "slower"


def test_an_untouched_branch_says_nothing(compare):
    result = compare(graphs.gated(), graphs.gated(seed=1))
    assert (result.verdicts(), "did not run" in result.output) == ({"m": "unchanged"}, False)


@pytest.mark.parametrize("make", [graphs.gated, graphs.filtering])
def test_changed_work_that_did_not_run_fails(compare, make):
    result = compare(make(1), make(3))
    note = result.finding()["note"]
    assert (result.code, "(MatMul)" in note, "Set `values`" in note) == (3, True, True)


def test_values_reach_it(compare):
    config = entry("m", model="m.onnx", values={"score": 9.0})
    assert compare(graphs.filtering(1), graphs.filtering(8), config).code == 1


def test_with_the_users_own_values_it_is_a_note(compare):
    config = entry("m", model="m.onnx", values={"level": 0.5})
    result = compare(graphs.gated(1), graphs.gated(3), config)
    assert (result.code, "did not run on your inputs" in result.output) == (0, True)


def test_values_that_an_input_cannot_hold_are_refused(project):
    config = entry("half", model="m.onnx", values={"mode": 0.5})
    config += entry("unknown", model="m.onnx", values={"mood": 1})
    project.write({"laggard.toml": config, "m.onnx": graphs.moded()})
    result = project.laggard("run")
    assert "a tensor of int64 cannot hold" in result.finding("half")["note"]
    assert "names the input 'mood'" in result.finding("unknown")["note"]


def test_a_model_that_fails_on_the_usual_sizes_is_given_others(project):
    text = """(float[?, ?] x, float[2, ?, 4] state) => (float[?, ?, ?] y) {
        windows = Constant<value_ints=[1, 128, 4]>()
        cut = Reshape(x, windows)
        first = Constant<value_ints=[2, 4]>()
        flat = Reshape(state, first)
        turned = Transpose(flat)
        y = MatMul(cut, turned) }"""
    project.write({"laggard.toml": M, "m.onnx": graphs.parsed(text)})
    result = project.laggard("run")
    assert (result.code, "{'x': [1, 512], 'state': [2, 1, 4]}" in result.output) == (0, True)


def test_both_sides_draw_the_same_random_numbers(compare):
    def noisy(before):
        return graphs.parsed(f"""({graphs.SQUARE} x) => ({graphs.SQUARE} y) {{ {before}
            noise = RandomNormalLike(same) {graphs.chain("noise", "y", 4)} }}""")

    config = entry("m", model="m.onnx", tolerance=0)
    later = "first = Identity(x) same = Identity(first)"
    assert compare(noisy("same = Identity(x)"), noisy(later), config).code == 0


def test_a_provider_that_takes_no_node_fails(project):
    config = entry("m", model="m.onnx", providers="AzureExecutionProvider")
    project.write({"laggard.toml": config, "m.onnx": models.dense()})
    assert "took none of the model's nodes" in project.laggard("run").finding()["note"]


def test_a_slower_load_names_its_stage(compare):
    def folding(side):
        return graphs.parsed(f"""({graphs.SQUARE} x) => (float[?, ?, ?, ?] y) {{
            axes = Constant<value_ints=[0, 1]>()
            image = Unsqueeze(W, axes)
            tiles = Constant<value_ints=[1, 24, 1, 1]>()
            many = Tile(image, tiles)
            pooled = MaxPool<kernel_shape=[{side}, {side}], auto_pad="SAME_UPPER">(many)
            one = ReduceMean<axes=[1]>(pooled)
            y = MatMul(x, one) }}""")

    found = compare(folding(1), folding(45)).finding(metric="load_time")
    assert (found["verdict"], found["why"][:26]) == ("slower", "optimising the graph takes")
