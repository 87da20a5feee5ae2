"""Small networks as an exporter writes them, with sizes and weights drawn from a seed."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper


def tensor(name, shape=None, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


class Net:
    def __init__(self, rng, prefix=""):
        self.rng, self.prefix, self.nodes, self.weights = rng, prefix, [], []

    def add(self, op_type, *inputs, **attributes):
        name = f"{self.prefix}/{len(self.nodes)}/{op_type}"
        self.nodes.append(helper.make_node(op_type, inputs, [f"{name}_out"], name, **attributes))
        return f"{name}_out"

    def constant(self, value, dtype="f"):
        name = f"{self.prefix}w{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def random(self, *shape, fan_in=None):
        return self.constant(self.rng.standard_normal(shape) / (fan_in or shape[0]) ** 0.5)

    def dense(self, x, inputs, outputs):
        product = self.add("MatMul", x, self.random(inputs, outputs))
        return self.add("Add", self.random(outputs), product)

    def model(self, shape, output):
        nodes = [*self.nodes, helper.make_node("Identity", [output], ["y"], "end")]
        graph = helper.make_graph(nodes, "net", [tensor("x", shape)], [tensor("y")], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def convolutional(rng):
    net, width, side = Net(rng), int(rng.choice([32, 48])), int(rng.choice([24, 28, 32]))

    def conv(x, inputs, size):
        weight = net.random(width, inputs, size, size, fan_in=inputs * size**2)
        x = net.add("Conv", x, weight, auto_pad="SAME_UPPER")
        statistics = (net.constant(rng.uniform(0.5, 1, width)) for _ in range(4))
        return net.add("Relu", net.add("BatchNormalization", x, *statistics))

    x = conv("x", 3, 3)
    for _ in range(rng.integers(6, 9)):
        x = net.add("Add", x, conv(conv(x, width, 3), width, 1))
        x = net.add("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4)
    x = net.add("Flatten", net.add("GlobalAveragePool", x))
    return net.model([1, 3, side, side], net.dense(x, width, 10))


def attention(rng):
    net, width, tokens = Net(rng), int(rng.choice([48, 64])), int(rng.choice([96, 128]))

    def heads(x, order):
        split = net.constant([1, tokens, 2, width // 2], "i8")
        return net.add(
            "Transpose", net.add("Reshape", net.dense(x, width, width), split), perm=order
        )

    def normalised(x):
        centred = net.add("Sub", x, net.add("ReduceMean", x, axes=[-1]))
        variance = net.add("ReduceMean", net.add("Pow", centred, net.constant(2)), axes=[-1])
        x = net.add("Div", centred, net.add("Sqrt", net.add("Add", variance, net.constant(1e-5))))
        x = net.add("Mul", x, net.constant(rng.uniform(0.5, 1, width)))
        return net.add("Add", x, net.random(width))

    def gelu(x):
        erf = net.add("Erf", net.add("Div", x, net.constant(2**0.5)))
        x = net.add("Mul", x, net.add("Add", erf, net.constant(1)))
        return net.add("Mul", x, net.constant(0.5))

    x = "x"
    for _ in range(rng.integers(5, 8)):
        scores = net.add("MatMul", heads(x, [0, 2, 1, 3]), heads(x, [0, 2, 3, 1]))
        weights = net.add("Softmax", net.add("Div", scores, net.constant(width**0.5)))
        mixed = net.add("MatMul", weights, heads(x, [0, 2, 1, 3]))
        mixed = net.add("Transpose", mixed, perm=[0, 2, 1, 3])
        mixed = net.add("Reshape", mixed, net.constant([1, tokens, width], "i8"))
        x = normalised(net.add("Add", net.dense(mixed, width, width), x))
        wide = gelu(net.dense(x, width, 4 * width))
        x = normalised(net.add("Add", net.dense(wide, 4 * width, width), x))
    return net.model([1, tokens, width], x)


def recurrent(rng):
    """LSTM and GRU layers, each with a projection, and then a cell in a Loop."""
    net, width, steps = Net(rng), int(rng.choice([48, 64])), int(rng.choice([24, 32]))
    x, shape = "x", [steps, 8, width]
    for op_type, gates in [("LSTM", 4), ("GRU", 3)] * rng.integers(3, 5):
        weights = (net.random(1, gates * width, width, fan_in=width) for _ in range(2))
        x = net.add(op_type, x, *weights, hidden_size=width)
        x = net.add("Squeeze", x, net.constant([1], "i8"))
        x = net.add("Relu", net.dense(x, width, width))
    cell, flag = Net(rng, "/cell"), TensorProto.BOOL
    state, again = cell.add("Tanh", cell.dense("state", width, width)), cell.add("Identity", "go")
    inputs = [tensor("step", [], TensorProto.INT64), tensor("go", [], flag), tensor("state", shape)]
    outputs = [tensor(again, [], flag), tensor(state, shape)]
    body = helper.make_graph(cell.nodes, "cell", inputs, outputs, cell.weights)
    x = net.add("Loop", net.constant(4, "i8"), net.constant(True, "?"), x, body=body)
    return net.model(shape, x)
