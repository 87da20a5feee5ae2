"""Writes NAME-base.onnx and NAME-slow.onnx, the second with two layers in 34 more (5.9%).

python benchmarks/workloads.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

BASE_LAYERS, SLOW_LAYERS = 34, 36
node = helper.make_node


def dense(i):
    return [node("MatMul", [f"x{i}", f"w{i}"], [f"y{i}"]), node("Tanh", [f"y{i}"], [f"x{i + 1}"])]


def attention(i):
    return [
        node("MatMul", [f"x{i}", f"w{i}"], [f"q{i}"]),
        node("Transpose", [f"x{i}"], [f"k{i}"]),
        node("MatMul", [f"q{i}", f"k{i}"], [f"scores{i}"]),
        node("Softmax", [f"scores{i}"], [f"attention{i}"]),
        node("MatMul", [f"attention{i}", f"x{i}"], [f"mixed{i}"]),
        node("Add", [f"mixed{i}", f"x{i}"], [f"sum{i}"]),
        node("LayerNormalization", [f"sum{i}", "scale"], [f"x{i + 1}"]),
    ]


WORKLOADS = {
    "tiny": (dense, 24, 48),
    "attention": (attention, 128, 192),
    "long": (dense, 5_000, 512),
}


def model(layer, rows, width, layers, seed=0):
    rng = np.random.default_rng(seed)
    arrays = {f"w{i}": rng.standard_normal((width, width)) / width**0.5 for i in range(layers)}
    if layer is attention:
        arrays = {name: array / width for name, array in arrays.items()} | {"scale": np.ones(width)}
    weights = [numpy_helper.from_array(array.astype("f"), name) for name, array in arrays.items()]
    first, last = (
        helper.make_tensor_value_info(f"x{i}", TensorProto.FLOAT, [rows, width])
        for i in (0, layers)
    )
    nodes = [each for i in range(layers) for each in layer(i)]
    graph = helper.make_graph(nodes, layer.__name__, [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, workload in WORKLOADS.items():
        for side, layers in (("base", BASE_LAYERS), ("slow", SLOW_LAYERS)):
            (folder / f"{name}-{side}.onnx").write_bytes(
                model(*workload, layers).SerializeToString()
            )
