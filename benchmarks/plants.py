"""Edits that slow a model down, each applied at one node, and what should be said of them."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from networks import Net, tensor
from onnx import TensorProto, helper, numpy_helper


class Edit(Net):
    """New nodes for a graph. The runtime sorts them."""

    def __init__(self, graph, rng):
        super().__init__(rng, f"/planted{len(graph.node)}.{len(graph.initializer)}")
        self.graph = graph

    def weight(self, name):
        return numpy_helper.to_array(next(w for w in self.graph.initializer if w.name == name))

    def writer(self, name):
        return next(node for node in self.graph.node if name in node.output)

    def reader(self, node):
        return next(other for other in self.graph.node if node.output[0] in other.input)

    def after(self, node, build):
        name, node.output[0] = node.output[0], f"{self.prefix}/before"
        build(node.output[0])
        self.nodes[-1].output[0] = name


def transposes(edit, node):
    def there_and_back(x):
        turned = edit.add("Transpose", x)
        flat = edit.add("Flatten", turned)  # or the optimiser would cancel the two
        edit.add("Transpose", edit.add("Reshape", flat, edit.add("Shape", turned)))

    edit.after(node, there_and_back)


def casts(edit, node):
    def there_and_back(x):
        edit.add("Cast", edit.add("Cast", x, to=TensorProto.FLOAT16), to=TensorProto.FLOAT)

    edit.after(node, there_and_back)


def softplus(_edit, node):
    node.op_type = "Softplus"


def extra_layer(edit, node):
    def again(x):
        if node.op_type in ("LSTM", "GRU"):
            x = edit.add("Squeeze", x, edit.constant([1], "i8"))
        edit.add(node.op_type, x, edit.constant(-edit.weight(node.input[1])), *node.input[2:])
        edit.nodes[-1].attribute.extend(node.attribute)

    edit.after(node, again)


def wider_kernel(edit, node):
    wider = np.pad(edit.weight(node.input[1]), [(0, 0), (0, 0), (1, 1), (1, 1)])
    node.input[1] = edit.constant(wider)


def wider_window(_edit, node):
    """Only an attribute changes, which the profile does not show."""
    for attribute in node.attribute:
        attribute.ints[:] = [n + (2 if len(attribute.ints) == 2 else 1) for n in attribute.ints]


def wider_layer(edit, erf):
    """Doubles the feed-forward layer that this Gelu is in."""
    bias = edit.writer(edit.writer(erf.input[0]).input[0])
    up, down = edit.writer(bias.input[1]), erf
    while down.op_type != "MatMul":
        down = edit.reader(down)
    for node, index, axis in ((bias, 0, 0), (up, 1, 1), (down, 1, 0)):
        node.input[index] = edit.constant(np.repeat(edit.weight(node.input[index]), 2, axis))


def in_double(edit, node):
    node.input[0] = edit.add("Cast", node.input[0], to=TensorProto.DOUBLE)
    node.input[1] = edit.constant(edit.weight(node.input[1]), "d")
    edit.after(node, lambda x: edit.add("Cast", x, to=TensorProto.FLOAT))


def exposed(edit, node):
    """A tensor that is kept as an output cannot be fused away."""
    edit.graph.output.append(tensor(node.input[0]))


def unquantised(edit, node):
    rescale, name = edit.reader(edit.reader(node)), node.input[1]
    weights = edit.weight(name).astype("f") - edit.weight(node.input[3])
    weights *= edit.weight(name.replace("_quantized", "_scale"))
    edit.add("MatMul", edit.writer(node.input[0]).input[0], edit.constant(weights))
    edit.nodes[-1].output[0] = rescale.output[0]
    for gone in (edit.writer(rescale.input[1]), edit.reader(node), rescale, node):
        edit.graph.node.remove(gone)


def as_einsum(edit, node):
    node.op_type = "Einsum"
    node.attribute.append(helper.make_attribute("equation", "abi,ij->abj"))


def both_ways(edit, node):
    """A second direction, whose results are averaged with the first's."""
    for index in (1, 2):
        node.input[index] = edit.constant(np.repeat(edit.weight(node.input[index]), 2, 0))
    node.attribute.append(helper.make_attribute("direction", "bidirectional"))
    edit.after(node, lambda x: edit.add("ReduceMean", x, axes=[1]))


def reflected(edit, node):
    """Padding in a node of its own, of a mode that the Conv cannot take in."""
    half = edit.weight(node.input[1]).shape[-1] // 2
    pads = edit.constant([0, 0, half, half] * 2, "i8")
    node.input[0] = edit.add("Pad", node.input[0], pads, mode="reflect")
    del node.attribute[:]


def as_power(edit, node):
    edit.after(node, lambda x: edit.add("Pow", x, edit.constant(1.01)))


def more_trips(edit, node):
    node.input[0] = edit.constant(edit.weight(node.input[0]) + 1, "i8")


@dataclass(frozen=True)
class Plant:
    edit: Callable
    sites: str
    """The types of the nodes that it applies to."""
    kind: str
    op_types: str
    """Those that may be blamed."""
    repeats: int = 1


PRODUCTS = "MatMul Gemm FusedGemm FusedMatMul"
ACTIVATIONS = "Relu Softmax"
PLANTS = {
    "transposes": Plant(transposes, ACTIVATIONS, "new nodes", "Transpose", 8),
    "casts": Plant(casts, f"{ACTIVATIONS} Transpose Squeeze", "new nodes", "Cast"),
    "activation": Plant(softplus, "Relu", "new nodes", "Softplus"),
    "extra Conv": Plant(extra_layer, "Conv", "new nodes", "Conv"),
    "extra LSTM": Plant(extra_layer, "LSTM", "new nodes", "LSTM"),
    "extra GRU": Plant(extra_layer, "GRU", "new nodes", "GRU"),
    "wider kernel": Plant(wider_kernel, "Conv", "changed shape", "Conv"),
    "wider window": Plant(wider_window, "MaxPool", "slower nodes", "MaxPool", 3),
    "wider layer": Plant(wider_layer, "Erf", "changed shape", PRODUCTS),
    "double": Plant(in_double, "MatMul", "changed data type", PRODUCTS),
    "lost Gelu": Plant(exposed, "Erf", "lost fusion", "Erf Div Mul Add"),
    "lost quantisation": Plant(unquantised, "MatMulInteger", "lost quantisation", PRODUCTS),
    "Einsum": Plant(as_einsum, "MatMul", "new nodes", "Einsum"),
    "bidirectional": Plant(both_ways, "LSTM GRU", "changed shape", "LSTM GRU"),
    "reflection": Plant(reflected, "Conv", "new nodes", "Pad"),
    "power": Plant(as_power, ACTIVATIONS, "new nodes", "Pow"),
    "more trips": Plant(more_trips, "Loop", "more runs", f"{PRODUCTS} Tanh Add Loop", 60),
}


def sites(model, plant):
    """The names of the nodes, once for each time that it may be applied there."""
    shapes = {weight.name: weight.dims for weight in model.graph.initializer}

    def suits(node):
        if node.op_type == "Conv":  # the first has other channels in than out
            return len(set(shapes[node.input[1]][:2])) == 1
        return node.op_type != "MatMul" or node.input[1] in shapes

    found = [n.name for n in model.graph.node if n.op_type in plant.sites.split() and suits(n)]
    return found * plant.repeats


def planted(model, plant, name, rng):
    model = type(model).FromString(model.SerializeToString())
    edit = Edit(model.graph, rng)
    plant.edit(edit, next(node for node in model.graph.node if node.name == name))
    model.graph.node.extend(edit.nodes)
    model.graph.initializer.extend(edit.weights)
    return model


def rename(graph, kept):
    """Every node, and every tensor but those in `kept`."""

    def new(name):
        return name if name in kept or not name else str(uuid.uuid5(uuid.NAMESPACE_OID, name))

    for value in (*graph.input, *graph.output, *graph.initializer, *graph.value_info):
        value.name = new(value.name)
    for node in graph.node:
        node.name = new(node.name)
        node.input[:], node.output[:] = list(map(new, node.input)), list(map(new, node.output))
        for attribute in node.attribute:
            if attribute.name == "body":
                rename(helper.get_attribute_value(attribute), kept)
