"""numpy has no bfloat16, so such tensors are float32 outside the runtime."""

import ctypes
from typing import Any

import numpy as np
import onnxruntime as ort

TYPE, CODE = "tensor(bfloat16)", 16


def wrap(tensor: Any) -> Any:
    wide = np.asarray(tensor, np.float32).view(np.uint32)
    rounded = (wide + np.uint32(0x7FFF) + (wide >> np.uint32(16) & np.uint32(1))) >> np.uint32(16)
    bits = np.array(rounded, np.uint16, order="C")
    return ort.OrtValue.ortvalue_from_numpy_with_onnx_type(bits, CODE)


def unwrap(value: Any) -> Any:
    if value.data_type() != TYPE:
        return value.numpy()
    shape = value.shape()
    content = ctypes.string_at(value.data_ptr(), 2 * int(np.prod(shape))) if all(shape) else b""
    bits = np.frombuffer(content, np.uint16).astype(np.uint32)
    return (bits << 16).view(np.float32).reshape(shape)
