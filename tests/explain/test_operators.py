"""From two profiles to a cause. Graphs are real, and times made up."""

import networks
import numpy as np
import onnx
import plants
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import graphs, models
from support.traces import made_up, profiled

from bot.explain import (
    cause_wording,
    graph_diff,
    node_matching,
    operators,
    output_wording,
    placement,
)
from bot.results.explanation import Doubt, Kind, Split
from bot.results.findings import Finding, Verdict
from bot.results.outputs import Placed

ON_GPU = {"provider": "CUDA", "on_device": True}


def why(base, head, increase):
    finding = Finding("m", "latency", Verdict.SLOWER)
    return cause_wording.why(operators.account(base, head, increase).attach(finding))


def changes(base, head, folder):
    found = graph_diff.compare(profiled(base, folder), profiled(head, folder))
    return [each for each in found if each.kind is not Kind.SLOWER]


def exposing(op_type):
    return plants.Plant(plants.exposed, op_type, "", "")


@pytest.mark.parametrize(
    ("network", "plant", "kind", "op_type", "before"),
    [
        ("attention", exposing("Erf"), Kind.FUSION, "Erf", "Gelu"),
        ("attention", exposing("Sqrt"), Kind.FUSION, "ReduceMean", "LayerNormalization"),
        ("convolutional", exposing("Relu"), Kind.FUSION, "Relu", "Conv"),
        ("attention", plants.PLANTS["transposes"], Kind.NEW, "Transpose", ""),
        ("attention", plants.PLANTS["double"], Kind.DATA_TYPE, "MatMul", "float"),
        ("convolutional", plants.PLANTS["wider kernel"], Kind.SHAPE, "Conv", "["),
        ("recurrent", plants.PLANTS["more trips"], Kind.RUNS, "Tanh", "4"),
    ],
)
def test_a_change_is_found_under_new_names(tmp_path, network, plant, kind, op_type, before):
    rng = np.random.default_rng(0)
    base = getattr(networks, network)(rng)
    head = plants.planted(base, plant, plants.sites(base, plant)[2], rng)
    plants.rename(head.graph, {"x"})
    found = changes(base, head, tmp_path)
    (told,) = {(e.kind, e.before) for e in found if e.head and e.node.op_type == op_type}
    assert told[0] is kind
    assert before in told[1]


@pytest.mark.parametrize("network", ["convolutional", "attention", "recurrent"])
def test_new_names_alone_change_nothing(tmp_path, network):
    base, head = (getattr(networks, network)(np.random.default_rng(1)) for _ in range(2))
    plants.rename(head.graph, {"x"})
    assert changes(base, head, tmp_path) == []


def test_lost_quantisation_is_told_from_new_nodes(tmp_path):
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(models.dense(), tmp_path / "int8.onnx")
    found = changes(onnx.load(tmp_path / "int8.onnx"), models.dense(), tmp_path)
    assert [e.kind for e in found if e.node.op_type == "MatMul"] == [Kind.QUANTISATION] * 4


def test_fused_nodes_get_the_users_names_back(tmp_path):
    for network, op_type in ((networks.convolutional, "Conv"), (networks.attention, "MatMul")):
        model = network(np.random.default_rng(0))
        ran = {node.name for node in profiled(model, tmp_path).nodes}
        assert {node.name for node in model.graph.node if node.op_type == op_type} <= ran


def test_a_new_opset_is_listed(tmp_path):
    head = models.dense()
    head.opset_import[0].version = 18
    found = operators.account(profiled(models.dense(), tmp_path), profiled(head, tmp_path), 1.0)
    assert found.explanation.opsets == (17, 18)


def test_a_real_attention_node_is_told_from_its_parts(tmp_path):
    node = onnx.helper.make_node
    fused = [node("Attention", ["x", "w", "b"], ["y"], domain="com.microsoft", num_heads=2)]
    parts = [
        node("MatMul", ["x", "w"], ["product"]),
        node("Add", ["product", "b"], ["qkv"]),
        node("Split", ["qkv"], ["q", "k", "v"], axis=2),
        *(node("Reshape", [part, "heads"], [f"{part}4"]) for part in "qkv"),
        *(node("Transpose", [f"{part}4"], [f"{part}t"], perm=[0, 2, 1, 3]) for part in "qv"),
        node("Transpose", ["k4"], ["kt"], perm=[0, 2, 3, 1]),
        node("MatMul", ["qt", "kt"], ["scores"]),
        node("Div", ["scores", "root"], ["scaled"]),
        node("Softmax", ["scaled"], ["weights"]),
        node("MatMul", ["weights", "vt"], ["mixed"]),
        node("Transpose", ["mixed"], ["back"], perm=[0, 2, 1, 3]),
        node("Reshape", ["back", "whole"], ["y"]),
    ]
    values = {"w": np.ones((8, 24), "f"), "b": np.ones(24, "f"), "root": np.float32(2)}
    values |= {"heads": [1, 5, 2, 4], "whole": [1, 5, 8]}
    ends = [[models.tensor(name, [1, 5, 8])] for name in "xy"]
    weights = [models.constant(*each) for each in values.items()]
    base, head = (models.build(nodes, *ends, weights) for nodes in (fused, parts))
    base.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    assert {(e.kind, e.before) for e in changes(base, head, tmp_path)} == {
        (Kind.FUSION, "Attention")
    }


def test_a_lost_attention_fusion_takes_in_its_parts():
    base = made_up(("a", "Attention", 0.010), ("n", "Relu", 0.001))
    parts = [("q", "MatMul", 0.009), ("t", "Transpose", 0.001), ("s", "Softmax", 0.004)]
    assert why(base, made_up(*parts, ("n", "Relu", 0.001)), 0.005) == (
        "the fusion into `Attention` was lost, leaving 1 `MatMul` node and 2 others, "
        "adding 4.00 ms, about 80% of the increase."
    )


def test_the_users_node_is_named_and_not_the_layout_changes_that_it_forces():
    forced = [("o", "ReorderOutput", 0.002), ("p", "Pad", 0.001), ("i", "ReorderInput", 0.002)]
    said = why(made_up(("c", "Conv", 1.0)), made_up(*forced, ("c", "Conv", 1.0)), 0.005)
    assert said.startswith("1 new `Pad` node and 2 others add 5.00 ms")


def test_renumbered_nodes_do_not_hide_the_new_one():
    base = made_up(("Conv_0", "Conv", 5.0), ("Conv_1", "Conv", 2.0))
    head = made_up(("Conv_0", "Conv", 0.9), ("Conv_1", "Conv", 5.0), ("Conv_2", "Conv", 2.0))
    found = operators.account(base, head, increase=1.0)
    assert [(o.name, o.change) for o in found.operators] == [("Conv_0", pytest.approx(0.9))]
    assert (found.cause.share, found.explanation.left_over) == pytest.approx((0.9, 0.1))


@given(*[st.lists(st.sampled_from(["Conv", "Relu", "Gemm", "MatMul"]), max_size=12)] * 2)
@settings(max_examples=50)
def test_every_node_is_matched_once(before, after):
    base, head = (
        made_up(*((f"n{i}", kind, 1.0) for i, kind in enumerate(side))).nodes
        for side in (before, after)
    )
    twins = node_matching.match(base, head)
    assert sorted(id(old) for old, _ in twins if old) == sorted(map(id, base))
    assert [new for _, new in twins if new] == head


def test_heavy_noise_is_not_named_as_a_cause():
    nodes = [(f"n{i}", kind, 1.0) for i, kind in enumerate(["Conv", "Relu", "Add", "Mul"] * 5)]
    said = [
        why(*(made_up(*nodes, noise=0.3, seed=2 * seed + side) for side in (0, 1)), increase=1.2)
        for seed in range(100)
    ]
    assert said.count("noise in the profile hides the cause.") >= 97


def test_a_slightly_slower_type_is_named_only_when_a_second_pair_agrees():
    base, head = (made_up(("c", "Conv", time), ("r", "Relu", 1.0)) for time in (10.0, 11.0))
    first = operators.account(base, head, 1.0)
    assert (first.cause, first.explanation.doubt) == (None, Doubt.NOISE)
    assert operators.account(base, head, 1.0, suspects=first.suspects).cause.op_type == "Conv"


def test_no_cause_is_named_when_the_profile_explains_little():
    base, head = made_up(("a", "Conv", 50.0)), made_up(("a", "Conv", 50.0), ("b", "Cast", 1.0))
    assert why(base, head, increase=10) == "no one change in the operators explains it."


def test_launch_times_explain_nothing_but_kernel_times_do():
    def profile(launch, kernel=None):
        kernels = [{"kernels": kernel and [time] * 8} for time in (1.0, kernel)]
        return made_up(
            ("a", "Conv", launch, ON_GPU | kernels[0]), ("b", "Relu", 1.0, ON_GPU | kernels[1])
        )

    found = operators.account(profile(1.0), profile(9.0), 8.0)
    assert (found.operators, found.explanation.doubt) == ([], Doubt.LAUNCH_TIMES)
    assert operators.account(profile(1.0, 1.0), profile(9.0, 9.0), 8.0).cause.op_type == "Relu"


def test_an_untimed_wait_does_not_make_kernel_times_launch_times():
    profile = made_up(("a", "Conv", 1.0, ON_GPU | {"kernels": [5.0] * 8}), ("w", "Copy", 5, ON_GPU))
    assert operators.account(profile, profile, 1.0).explanation.doubt is Doubt.SCATTERED


def test_a_node_that_left_the_gpu_is_the_cause_and_not_its_copies():
    base = made_up(("a", "Conv", 1.0, ON_GPU), ("r", "Resize", 1.0, ON_GPU))
    head = made_up(
        ("a", "Conv", 1.0, ON_GPU), ("m", "MemcpyToHost", 9.0, ON_GPU), ("r", "Resize", 3.0)
    )
    assert why(base, head, 4.0).startswith(
        "1 `Resize` node and 1 other moved from `CUDA` to the CPU"
    )


@pytest.mark.parametrize(
    ("after", "moved"),
    [
        ("Conv:CUDA Add:CUDA Gather:CPU", []),
        ("Conv:CUDA Add:CUDA Gather:CPU Gather:CPU Concat:CPU", []),
        ("Conv:CUDA Add:CPU Gather:CPU", ["Add"]),
        ("Conv:CUDA Add:CUDA Gather:CPU Det:CPU", ["Det"]),
    ],
)
def test_work_on_shapes_is_not_a_move_to_the_cpu(after, moved):
    base, head = (
        [Placed(f"{side}{i}", *node.split(":")) for i, node in enumerate(nodes.split())]
        for side, nodes in enumerate(("Conv:CUDA Add:CUDA Gather:CPU", after))
    )
    assert [move.op_type for move in placement.moves(base, head, "CUDA")] == moved


def test_the_sentence_divides_a_slowdown_between_model_and_runtime():
    finding = Finding("m", "latency", Verdict.SLOWER, split=Split(("1.24", "1.32"), 0.1, -0.02))
    assert cause_wording.why(finding) == (
        "the model accounts for +10% and onnxruntime `1.24` → `1.32` for −2.0%."
    )


def test_nodes_that_tensorrt_leaves_to_cuda_are_reported():
    base, head = (
        [
            Placed(f"n{i}", kind, f"{place}ExecutionProvider")
            for i, (kind, place) in enumerate(nodes)
        ]
        for nodes in (
            [("Conv", "Tensorrt"), ("Einsum", "Tensorrt"), ("Det", "CPU")],
            [("Conv", "Tensorrt"), ("Einsum", "CUDA"), ("Det", "CPU")],
        )
    )
    finding = Finding(
        "m", "latency", Verdict.UNCHANGED, moved=placement.moves(base, head, "Tensorrt")
    )
    assert output_wording.moves(finding).startswith(
        "Now on `CUDA` instead of `Tensorrt`: 1 `Einsum`"
    )


@pytest.mark.parametrize("network", ["convolutional", "attention"])
def test_weights_that_became_inputs_are_the_cause_of_all_that_follows(tmp_path, network):
    base, head = (getattr(networks, network)(np.random.default_rng(1)) for _ in range(2))
    head.graph.input.extend(
        models.tensor(w.name, w.dims, w.data_type) for w in head.graph.initializer
    )
    found = changes(base, head, tmp_path)
    heavy = {each.kind for each in found if each.head and each.node.op_type in ("Conv", "MatMul")}
    assert heavy == {Kind.WEIGHTS}
    assert Kind.WEIGHTS not in {each.kind for each in changes(head, base, tmp_path)}


def test_new_nodes_are_not_put_down_to_weights_that_became_inputs(tmp_path):
    head = graphs.plain(20)
    head.graph.input.append(models.tensor("W", [models.WIDTH] * 2))
    kinds = [each.kind for each in changes(graphs.plain(2), head, tmp_path)]
    assert (kinds.count(Kind.NEW), kinds.count(Kind.WEIGHTS)) == (18, 2)
