"""The values that laggard.toml takes, from what is written to what is meant."""

import difflib
import posixpath
import re
from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from bot import units
from bot.results.metrics import METRICS, QUALITY

CPU, CUDA, TENSORRT = "CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider"
WEB_WASM = "web-wasm"
BROWSER_BACKENDS = {WEB_WASM: "wasm", "web-webgpu": "webgpu"}
"""The providers of ONNX Runtime Web, and its own names for them."""
SUFFIX = "ExecutionProvider"
PROVIDERS = {
    name.lower(): name + SUFFIX
    for name in (
        *("CPU", "CUDA", "Tensorrt", "ROCM", "MIGraphX", "OpenVINO", "Dnnl", "CoreML"),
        *("Xnnpack", "QNN", "ACL", "ArmNN", "WebGpu"),
    )
} | {name: name for name in BROWSER_BACKENDS}
METRIC_ALIASES = {"p50": "latency", "median": "latency"}
FORMATS = (
    *("pytest-benchmark", "google-benchmark", "hyperfine", "pyperf", "go-bench", "trtexec"),
    *("github-action-benchmark", "browser-session", "inference-profile", "csv"),
)


def suggest(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(word.lower(), choices, 1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"


def _provider(written: str) -> str:
    short = written.strip().lower().removesuffix(SUFFIX.lower())
    if short in PROVIDERS:
        return PROVIDERS[short]
    if written.endswith(SUFFIX):  # a build of the user's own may have any
        return written
    meant = {"gpu": "cuda", "trt": "tensorrt", "wasm": WEB_WASM}.get(short, written)
    raise ValueError(f"unknown provider {written!r}; {suggest(meant, PROVIDERS)}")


def _format(written: str) -> str:
    if written.lower() not in FORMATS:
        raise ValueError(f"unknown format {written!r}; {suggest(written, FORMATS)}")
    return written.lower()


def function(written: str) -> str:
    if not re.fullmatch(r".+\.py:[^\W\d]\w*", written):
        raise ValueError('write a file and a name in it, such as "benchmarks/tokenizer.py:prepare"')
    return inside(written)


def inside(path: str) -> str:
    if posixpath.normpath(path).split("/")[0] in ("", ".", "..", "~"):
        raise ValueError("must be a path inside the repository, so that each side has its own")
    return path


def _metric(written: str) -> str:
    name = METRIC_ALIASES.get(written.lower(), written.lower())
    if name not in METRICS:
        raise ValueError(f"unknown metric {written!r}; {suggest(written, METRICS)}")
    return name


def _limits(written: Any) -> dict[str, float]:
    """A limit's unit depends on its key, so the table is read as a whole."""
    if not isinstance(written, dict):
        raise ValueError('write a table, such as { p99 = "20 ms" }')
    limits, mistakes = {}, []
    for key, value in written.items():
        try:
            unit = METRICS[_metric(key)].unit
            limits[_metric(key)] = (
                units.parse(value, unit) if unit else _number(value, _metric(key) == QUALITY)
            )
        except ValueError as error:
            mistakes.append(f"{key}: {error}")
    if mistakes:
        raise ValueError("\n".join(mistakes))
    return limits


def _number(written: Any, is_signed: bool) -> float:
    least, sign = (-1e30, "") if is_signed else (0, " that is not negative")
    if type(written) not in (int, float) or not least <= written < 1e30:
        raise ValueError(f"write a number{sign}, with no unit and no quotes")
    return float(written)


def _percent_or_off(written: Any) -> float | None:
    is_off = written is False or str(written).lower() == "off"
    return None if is_off else units.parse(written, units.FRACTION)


def _listed(written: Any) -> Any:
    return written if isinstance(written, list) else [written]


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def ordered(bounds: list[float]) -> list[float]:
    if len(bounds) != 2 or not -(2**63) <= bounds[0] <= bounds[1] < 2**63:
        raise ValueError("write the lowest and the highest value, such as [0, 100]")
    return bounds


def _values(written: Any) -> Any:
    for item in written if isinstance(written, list) else ():
        _values(item)
    if not isinstance(written, bool | int | float | str | list):
        raise ValueError("write a number, true, false, text, or a list of those")
    return written


def _text(written: str) -> str:
    if not written.strip() or "\0" in written:
        raise ValueError("must be text that is not blank and has no NUL character")
    return written.strip()


Text = Annotated[str, AfterValidator(_text)]
Percent = Annotated[float, BeforeValidator(partial(units.parse, unit=units.FRACTION))]
Duration = Annotated[
    float, BeforeValidator(partial(units.parse, unit=units.SECONDS)), Field(le=1e6)
]
Provider = Annotated[str, AfterValidator(_provider)]
Function = Annotated[Text, AfterValidator(function)]
Written = Annotated[Text, AfterValidator(inside)]
Size = Annotated[int, Field(ge=0)]
SWEEP = (Field(min_length=1), BeforeValidator(_listed), AfterValidator(_distinct))
LISTED = BeforeValidator(_listed)
Format = Annotated[Text, AfterValidator(_format)]
Values = Annotated[Any, AfterValidator(_values)]
Range = Annotated[list[float], AfterValidator(ordered)]
Thresholds = dict[
    Annotated[str, AfterValidator(_metric)],
    Annotated[float | None, BeforeValidator(_percent_or_off)],
]
Limits = Annotated[dict[str, float], BeforeValidator(_limits)]
