"""Whether the head computes what the base did."""

import numpy as np
import onnxruntime as ort
import pytest
from onnx import TensorProto, helper
from support import models
from support.project import CONFIG

from bot.explain import node_names, output_diff
from bot.results.outputs import Inspection, Value
from bot.results.profile import Graph, SourceNode
from bot.worker.inputs import generated
from bot.worker.onnx import inspection
from bot.workloads.onnx.inspection import inspection_of


def times(factors, x="x", y="y", kind=TensorProto.FLOAT, size=4):
    factors = np.asarray(factors, helper.tensor_dtype_to_np_dtype(kind))
    ends = ([models.tensor(name, [size], kind)] for name in (x, y))
    return models.build(
        [helper.make_node("Mul", [x, "k"], [y])], *ends, [models.constant("k", factors)]
    )


@pytest.fixture(params=["base first", "head first"])
def inspected(request, tmp_path):
    def inspect(model):
        session = ort.InferenceSession(model.SerializeToString())
        feed = {
            i.name: generated.generate(i.name, i.type, i.shape, [1, 2], 1)
            for i in session.get_inputs()
        }
        return inspection_of(inspection.inspect(session, feed, str(tmp_path)) | {"runtime": ""})

    step = 1 if request.param == "base first" else -1
    return lambda *sides: [inspect(model) for model in sides[::step]][::step]


@pytest.mark.parametrize(
    ("base", "head", "distance", "new_values"),
    [
        (2, 3, 0.5, []),
        (0, 3, 1.0, []),
        (1, [1, 1, 1, np.nan], 1.0, ["NaN"]),
        ([1, 1, 1, -np.inf], [1, 1, -np.inf, 1], 1.0, []),
        ([1, 1, 1, -np.inf], [1, 1, 1, np.inf], 1.0, ["infinity"]),
        ([1, 1, 1, np.nan], np.nan, 1.0, ["NaN"]),
        ([1, np.nan, np.nan, np.nan], np.nan, 1.0, ["NaN"]),
    ],
)
def test_distance_and_new_values(inspected, base, head, distance, new_values):
    found = output_diff.differences(*inspected(times(base), times(head)))
    assert [(o.distance, o.new_values) for o in found] == [(pytest.approx(distance), new_values)]


@pytest.mark.parametrize(
    ("kind", "mask"), [(TensorProto.FLOAT, -1e30), (TensorProto.FLOAT16, -65504)]
)
def test_a_mask_does_not_hide_a_difference(inspected, kind, mask):
    def masked(factor):
        model = times(factor, y="plain", kind=kind)
        lowest = np.asarray([mask], helper.tensor_dtype_to_np_dtype(kind))
        model.graph.initializer.append(models.constant("mask", lowest))
        model.graph.node.append(helper.make_node("Concat", ["plain", "mask"], ["y"], axis=0))
        model.graph.output[0].CopyFrom(models.tensor("y", [5], kind))
        return model

    (output,) = output_diff.differences(*inspected(masked(2), masked(3)))
    assert output.distance == pytest.approx(0.5, abs=0.01)


def test_a_renamed_output_beside_a_new_one_keeps_its_infinity(inspected):
    head = times([1, 1, 1, -np.inf], y="scores")
    head.graph.node.append(helper.make_node("Neg", ["x"], ["extra"]))
    head.graph.output.append(models.tensor("extra", [4]))
    found = output_diff.differences(*inspected(times([1, 1, 1, -np.inf]), head))
    assert [output_diff.is_wrong(output, None) for output in found] == [False]


def test_calls_on_other_values_are_not_compared(inspected):
    head = times(2, x="a")
    head.graph.input.append(models.tensor("b", [4]))
    assert [o.distance for o in output_diff.differences(*inspected(times(2), head))] == [None]


def test_floats_do_not_stand_in_for_bytes(inspected):
    sides = inspected(times(2), times(2, kind=TensorProto.UINT8))
    assert [o.distance for o in output_diff.differences(*sides)] == [None]


@pytest.mark.parametrize(
    ("op_type", "given", "is_random"),
    [("Dropout", "xr", False), ("Dropout", "xrt", True), ("RandomNormalLike", "x", True)],
)
def test_a_dropout_is_random_only_in_training(op_type, given, is_random):
    graph = Graph([SourceNode("n", op_type, list(given), ["y"])], 17)
    assert node_names.has_random_nodes(graph) is is_random


def test_what_the_base_gives_too_is_no_difference(inspected):
    model = times([1, 0, np.nan, -np.inf])
    assert output_diff.differences(*inspected(model, model)) == []


def test_renamed_inputs_of_another_type_get_the_same_values(inspected):
    sides = inspected(times(2), times(2, "a", "b", TensorProto.DOUBLE))
    assert all(output.distance < 1e-6 for output in output_diff.differences(*sides))
    assert output_diff.signatures(*sides) == [
        ("input x: float[4]", "input a: double[4]"),
        ("output y: float[4]", "output b: double[4]"),
    ]


def test_what_cannot_be_compared_is_within_no_tolerance(inspected):
    (output,) = output_diff.differences(*inspected(times(1), times(1, size=5)))
    assert (output_diff.is_wrong(output, None), output_diff.is_wrong(output, 1e9)) == (False, True)


def test_bfloat16_is_compared_with_float(inspected):
    head = times(3, y="wide")
    head.graph.node.append(helper.make_node("Cast", ["wide"], ["y"], to=TensorProto.BFLOAT16))
    head.graph.output[0].CopyFrom(models.tensor("y", [4], TensorProto.BFLOAT16))
    (output,) = output_diff.differences(*inspected(times(2), head))
    assert output.distance == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("label", "distances"), [("cat", []), ("cow", [1.0])])
def test_a_classifiers_labels_are_compared(inspected, label, distances):
    def model(*labels):
        node = helper.make_node(
            "ZipMap", ["x"], ["z"], domain="ai.onnx.ml", classlabels_strings=labels
        )
        made = models.build(
            [node], [models.tensor("x", [1, 2])], [helper.make_empty_tensor_value_info("z")]
        )
        made.opset_import.append(helper.make_opsetid("ai.onnx.ml", 1))
        return made

    found = output_diff.differences(*inspected(model("cat", "dog"), model(label, "dog")))
    assert [output.distance for output in found] == distances


def test_text_and_sequences_are_compared(inspected):
    def model(word, factor):
        nodes = [
            *times(factor).graph.node,
            helper.make_node("SequenceConstruct", ["y", "x"], ["s"]),
        ]
        nodes.append(helper.make_node("Constant", [], ["t"], value_strings=[word]))
        ends = [helper.make_tensor_sequence_value_info("s", TensorProto.FLOAT, [4])]
        ends.append(models.tensor("t", [1], TensorProto.STRING))
        return models.build(nodes, [models.tensor("x", [4])], ends, times(factor).graph.initializer)

    found = output_diff.differences(*inspected(model("cat", 2), model("dog", 3)))
    assert [(o.name, o.distance) for o in found] == [("s", pytest.approx(0.5)), ("t", 1.0)]


@pytest.mark.parametrize(
    ("factor", "setting", "code", "message"),
    [
        (3, "tolerance = 0.6", 0, "(distance 0.5)"),
        (3, "tolerance = 0.4", 3, "The `tolerance` is 0.4"),
        (np.nan, "", 3, "m fails the check of its outputs"),
    ],
)
def test_only_new_nan_or_a_tolerance_fails(project, factor, setting, code, message):
    project.commit({"laggard.toml": CONFIG.replace("40%", "900%") + setting, "m.onnx": times(2)})
    project.write({"m.onnx": times(factor)})
    result = project.laggard("compare")
    assert (result.code, result.finding()["verdict"]) == (code, "unchanged")
    assert [f["metric"] for f in result.data["findings"] if f["verdict"] == "failed"] == [
        "outputs"
    ] * bool(code)
    assert message in result.output


def test_the_main_output_leads_however_far_a_cache_is():
    outputs = [Value(name, "float", [1], 1.0, {}) for name in ("present.0", "hidden", "logits")]
    gaps = {"present.0": 0.9, "hidden": 0.5, "logits": 0.1}
    found = output_diff.differences(*[Inspection("", [], outputs, [], gaps)] * 2)
    assert [each.name for each in found] == ["logits", "hidden", "present.0"]
