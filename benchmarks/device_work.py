"""A chain of matrix products for each provider and library, and what each needs of the machine."""

import glob
import importlib.util
import os
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

HAS_NVIDIA = bool(shutil.which("nvidia-smi"))
ALLOW_SOFTWARE = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"
MODULES = {
    "webgpu": "onnxruntime_ep_webgpu",
    "openvino": "onnxruntime_ep_openvino",
    "cuda": "onnxruntime",
    "tensorrt": "tensorrt",
    "torch": "torch",
    "jax": "jax",
    "cupy": "cupy",
}
KINDS = list(MODULES)
TO_DEVICE = {
    "torch": "torch.from_numpy(matrix).cuda()",
    "jax": "jax.device_put(matrix)",
    "cupy": "cupy.asarray(matrix)",
}
FUNCTION = """\
import numpy, {library}

def prepare():
    matrix = numpy.random.default_rng({seed}).standard_normal(({size}, {size}), "f") / {size} ** 0.5
    weights = {to_device}

    def call():
        product = weights
        for _ in range({layers}):
            product = product @ weights

    return call
"""


def missing(kind):
    """Why it cannot run here. This asks nothing of Laggard, whose faults must not skip tests."""
    if not importlib.util.find_spec(MODULES[kind]):
        return f"{MODULES[kind]} is not installed"
    if kind in ("cuda", "tensorrt", "torch", "cupy") and not HAS_NVIDIA:
        return "there is no NVIDIA GPU"
    if kind in ("cuda", "tensorrt") and onnxruntime.get_device() != "GPU":
        return "onnxruntime-gpu is not installed"
    if kind == "openvino" and "GenuineIntel" not in Path("/proc/cpuinfo").read_text():
        return "its plugin takes only Intel's hardware"
    if kind == "webgpu" and not (
        HAS_NVIDIA or glob.glob("/dev/dri/*") or os.getenv(ALLOW_SOFTWARE)
    ):
        return f"there is no GPU, and {ALLOW_SOFTWARE} is not set"
    return ""


def size_for(kind):
    """Large enough that the device's work outlasts its launch."""
    return 2048 if HAS_NVIDIA and kind != "openvino" else 384 if kind == "jax" else 128


def chain(layers, seed, size):
    matrix = np.random.default_rng(seed).standard_normal((size, size), "f") / size**0.5
    nodes = [
        helper.make_node("MatMul", [f"x{i}", "w"], [f"x{i + 1}"], f"m{i}") for i in range(layers)
    ]
    # A small output, so that reading it back does not hide the products.
    nodes.append(helper.make_node("ReduceMean", [f"x{layers}"], ["y"], "mean", axes=[1]))
    x, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [size, columns])
        for name, columns in (("x0", size), ("y", 1))
    )
    graph = helper.make_graph(nodes, "chain", [x], [y], [numpy_helper.from_array(matrix, "w")])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def files(kind, layers, seed=0, settings=""):
    """The contents by name."""
    size, config = size_for(kind), f'[[benchmark]]\nname = "m"\n{settings}\n'
    if kind not in TO_DEVICE:
        config += f'model = "m.onnx"\nproviders = "{kind}"\n'
        model = chain(layers, seed, size)
        return {"laggard.toml": config.encode(), "m.onnx": model.SerializeToString()}
    code = FUNCTION.format(
        library=kind, seed=seed, size=size, layers=layers, to_device=TO_DEVICE[kind]
    )
    config += 'function = "work.py:prepare"\n'
    return {"laggard.toml": config.encode(), "work.py": code.encode()}
