"""Small real models. Slower ones differ severalfold, so no test hangs on a narrow timing."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH = 96


def tensor(name, shape, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def constant(name, value):
    return numpy_helper.from_array(np.asarray(value), name)


def build(nodes, inputs, outputs, weights=()):
    graph = helper.make_graph(nodes, "test", inputs, outputs, list(weights))
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def dense(seed=0, layers=4, activation="Relu", axis="batch"):
    rng = np.random.default_rng(seed)
    nodes, weights = [], []
    for i in range(layers):
        weights.append(constant(f"w{i}", rng.standard_normal((WIDTH, WIDTH), "f") / 10))
        nodes.append(helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"y{i}"], f"dense{i}"))
        nodes.append(helper.make_node(activation, [f"y{i}"], [f"x{i + 1}"], f"activation{i}"))
    shape = [axis, WIDTH, WIDTH]
    return build(nodes, [tensor("x0", shape)], [tensor(f"x{layers}", shape)], weights)


def slow(seed=0):
    return dense(seed, activation="Softplus")


def identity(*inputs):
    nodes = [helper.make_node("Identity", [i.name], [f"{i.name}_out"]) for i in inputs]
    outputs = [onnx.ValueInfoProto(name=f"{i.name}_out", type=i.type) for i in inputs]
    return build(nodes, list(inputs), outputs)


def looping(below):
    """Goes on while a value stays below a weight, which it always does below 10."""
    flag, step = tensor("go", [], TensorProto.BOOL), tensor("step", [], TensorProto.INT64)
    nodes = [helper.make_node("Less", ["a", "w"], ["on"]), helper.make_node("Neg", ["a"], ["b"])]
    outputs = [tensor("on", [1], TensorProto.BOOL), tensor("b", [1])]
    body = helper.make_graph(nodes, "body", [step, flag, tensor("a", [1])], outputs)
    loop = helper.make_node("Loop", ["trips", "yes", "x"], ["y"], body=body)
    weights = [
        constant("trips", 2**62),
        constant("yes", True),
        constant("weights", np.full(32, below, "f")),
    ]
    return build(
        [helper.make_node("ReduceMax", ["weights"], ["w"]), loop],
        [tensor("x", [1])],
        [tensor("y", [1])],
        weights,
    )


def endless():
    return looping(below=10)


def needs_twelve_columns():
    node = helper.make_node("MatMul", ["x", "w"], ["y"])
    weights = [constant("w", np.ones((12, 4), "f"))]
    return build([node], [tensor("x", ["rows", "columns"])], [tensor("y", ["rows", 4])], weights)


def sometimes_slow(share):
    """`dense`, followed on that share of calls by much more work."""
    model, shape = dense(), ["batch", WIDTH, WIDTH]
    heavy = [
        helper.make_node("Softplus", [f"x{i}"], [f"x{i + 1}"], f"rare{i}") for i in range(4, 9)
    ]
    light = [helper.make_node("Identity", ["x4"], ["same"])]
    branches = {
        "then_branch": helper.make_graph(heavy, "heavy", [], [tensor("x9", shape)]),
        "else_branch": helper.make_graph(light, "light", [], [tensor("same", shape)]),
    }
    nodes = [
        *model.graph.node,
        helper.make_node("RandomUniform", [], ["draw"], shape=[1]),
        helper.make_node("Less", ["draw", "share"], ["rare"]),
        helper.make_node("If", ["rare"], ["out"], "branch", **branches),
    ]
    weights = [*model.graph.initializer, constant("share", np.float32(share))]
    return build(nodes, model.graph.input, [tensor("out", shape)], weights)
