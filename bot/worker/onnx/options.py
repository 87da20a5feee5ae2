"""The user's session options, and their libraries of custom operators."""

import importlib
import sys
from typing import Any

import onnxruntime as ort

UNKNOWN_OPERATOR = "is not a registered function/op"


def library_files(job: dict[str, Any]) -> list[str]:
    sys.path[:0] = [folder for folder in job["library_folders"] if folder not in sys.path]
    return [name if name.startswith("/") else _of_module(name) for name in job["libraries"]]


def apply(options: Any, job: dict[str, Any]) -> None:
    """Entries come first, as a library may read them."""
    for key, value in job["session_options"].items():
        try:
            if "." in key:
                options.add_session_config_entry(key, value)
            else:
                kind = type(getattr(options, key))
                setattr(options, key, value if isinstance(value, kind) else getattr(kind, value))
        except (AttributeError, RuntimeError) as error:
            raise ValueError(
                f"onnxruntime {ort.__version__} does not take {key} = {value!r}. Remove it from "
                f"`session_options`, or name another `python`. ONNX Runtime said: {error}"
            ) from error
    for name, file in zip(job["libraries"], library_files(job)):
        try:
            options.register_custom_ops_library(file)
        except Exception as error:  # the runtime's errors share no narrower class
            raise ValueError(
                f"{name.rpartition('/')[2]} in `libraries` could not be loaded. Build it for this "
                f"machine and onnxruntime {ort.__version__}. ONNX Runtime said: {error}"
            ) from error


def advice(error: Exception, job: dict[str, Any]) -> str:
    """For a model that could not be loaded."""
    if UNKNOWN_OPERATOR in str(error):
        return (
            f"onnxruntime {ort.__version__} lacks one of its operators. If that is a custom one, "
            'name its library in `libraries`, as in libraries = ["onnxruntime_extensions"].'
        )
    check = "Check `session_options`, and" if job["session_options"] else "Check"
    return (
        f"{check} that it is a whole ONNX file that onnxruntime {ort.__version__} supports, "
        "or export it again."
    )


def _of_module(name: str) -> str:
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        raise ValueError(
            f"{sys.executable} cannot import {name}, which `libraries` names: {error}. "
            "Set `python` to an interpreter that has it, or install it with `setup`."
        ) from error
    if not hasattr(module, "get_library_path"):
        raise ValueError(
            f"The module {name} has no get_library_path(). "
            "Give `libraries` the path of its shared library instead."
        )
    return str(module.get_library_path())
