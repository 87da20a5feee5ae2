"""A pass is a claim about work that ran."""

from unittest import mock

import onnx
import pytest
from support import graphs, models
from support.project import entry

from bot.formats import onnx_work
from bot.workloads.onnx import changed_work, edited_copies

M = entry("m", model="m.onnx")


@pytest.fixture
def compare(project):
    def compare(base, head, config=M):
        project.commit({"laggard.toml": config, "m.onnx": base})
        project.write({"m.onnx": head})
        return project.laggard("compare")

    return compare


def changed(base, head):
    found = changed_work.changes(*(onnx_work.of_model(m, {}) for m in (base, head)))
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


def test_the_new_nodes_are_those_behind_a_filter_and_not_their_likes():
    def detector(length):
        model = graphs.filtering(length)
        model.graph.node.extend(graphs.plain(3, "z").graph.node)
        edited_copies.Traceable(model, mock.Mock(files=[]), None)
        return onnx_work.of_model(model, {})

    assert [each.node.name for each in changed_work.changes(detector(1), detector(2))] == ["y"]


def test_more_data_for_a_branch_makes_it_worth_timing_and_other_changes_do_not():
    def cut(rows, activation="Relu"):
        model = graphs.moded()
        stem = graphs.parsed(f"""({graphs.SQUARE} x) => ({graphs.SQUARE} y) {{
            start = Constant<value_ints=[0]>()
            end = Constant<value_ints=[{rows}]>()
            active = {activation}(whole)
            x = Slice(active, start, end) }}""")
        for node in reversed(stem.graph.node):
            model.graph.node.insert(0, node)
        return onnx_work.of_model(model, {})

    def branches(head):
        return sum(bool(change.controls) for change in changed_work.changes(cut(8), head))

    assert (branches(cut(64)), branches(cut(8, "Tanh"))) == (2, 0)


def test_an_attribute_that_a_new_opset_takes_as_an_input_is_no_change():
    old, new = (
        graphs.parsed(f"({graphs.SQUARE} x) => ({graphs.SQUARE} y) {{ {nodes} }}")
        for nodes in (
            "y = ReduceMean<axes=[0]>(x)",
            "axes = Constant<value_ints=[0]>() y = ReduceMean(x, axes)",
        )
    )
    assert not [*changed_work.changes(*(onnx_work.of_model(m, {}, True) for m in (old, new)))]


def test_a_branch_within_a_local_function_is_reached(compare):
    result = compare(*(graphs.as_function(graphs.moded(taken)) for taken in (1, 8)))
    assert result.verdicts()["m[when mode=7]"] == "slower"


def test_a_function_of_an_older_opset_with_a_default_is_read_whole():
    model = graphs.as_function(graphs.moded())
    (function,) = model.functions
    function.opset_import[0].version = 16
    function.attribute_proto.append(function.node[0].attribute[0])
    function.node[0].attribute[0].CopyFrom(onnx.helper.make_attribute_ref("value_int", 2))
    inlined = edited_copies.Traceable(model, mock.Mock(files=[]), None).model
    assert onnx_work.of_model(inlined, {})[-1].control.compared == {7}


def test_a_condition_that_is_turned_round_is_no_change():
    condition = "seven = Constant<value_int=7>() stop = Equal(mode, seven) go = Not(stop)"
    assert changed(graphs.moded(1, 3), graphs.branching("int64 mode", condition, 3, 1)) == []


def test_an_input_that_ends_a_loop_from_within_steers_it():
    model = graphs.counted(1)
    (loop,) = model.graph.node
    loop.input[0], test = "", loop.attribute[0].g.node[0]
    test.op_type, test.input[:] = "Less", ["i", "trips"]
    assert onnx_work.of_model(model, {})[0].control.inputs == {"trips"}


def test_a_branch_that_the_change_broke_fails_whatever_the_values(compare):
    head = graphs.moded()
    head.graph.initializer.append(models.constant("far", [999]))
    last = head.graph.node[-1].attribute[0].g.node[-1]
    last.op_type, last.input[1] = "Gather", "far"
    result = compare(graphs.moded(), head, entry("m", model="m.onnx", values={}))
    assert "On head: The model failed" in result.finding("m[when mode=7]")["note"]


def test_values_set_an_input_that_has_a_default(compare):
    sides = graphs.moded(1), graphs.moded(8)
    for model in sides:
        model.graph.initializer.append(models.constant("mode", 0))
    assert compare(*sides, entry("m", model="m.onnx", values={"mode": 7})).code == 1


def test_a_fast_path_that_was_removed_is_timed(compare):
    head = graphs.plain(8)
    head.graph.input.append(graphs.moded().graph.input[1])
    assert compare(graphs.moded(1, 8), head).verdicts()["m[when mode=7]"] == "slower"


def test_a_path_that_the_base_has_no_input_for_is_added(compare):
    assert compare(graphs.plain(4), graphs.moded(16, 4)).verdicts()["m[when mode=7]"] == "added"


def test_a_renamed_input_steers_both_sides_alike(compare):
    condition = "wide = Constant<value_int=16000>() go = Equal({}, wide)"
    sides = (graphs.branching(f"int64 {n}", condition.format(n), 4, 24) for n in ("sr", "hertz"))
    assert compare(*sides).verdicts() == {"m": "unchanged"}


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
