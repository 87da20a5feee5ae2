"""The keys of laggard.toml. docs/config.md describes each."""

import difflib
import posixpath
import re
from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from bot import units
from bot.model.metrics import METRICS

CPU, CUDA, TENSORRT = "CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider"
SUFFIX = "ExecutionProvider"
PROVIDERS = {
    name.lower(): name + SUFFIX
    for name in (
        *("CPU", "CUDA", "Tensorrt", "ROCM", "MIGraphX", "OpenVINO", "Dnnl", "CoreML"),
        *("Xnnpack", "QNN", "ACL", "ArmNN", "WebGpu"),
    )
}
METRIC_ALIASES = {"p50": "latency", "median": "latency"}
FORMATS = (
    *("pytest-benchmark", "google-benchmark", "hyperfine", "pyperf", "go-bench", "trtexec"),
    *("github-action-benchmark", "browser-session", "inference-profile", "csv"),
)
KINDS = {
    "model": {
        *("providers", "provider_options", "device", "io_binding", "optimization", "tolerance"),
        *("dims", "shapes", "ranges", "inputs", "rows", "reference"),
    },
    "function": {"inputs", "rows"},
    "command": {"format", "results", "better", "profile"},
}
"""The key that makes each kind of benchmark, and the keys that not every kind has."""


def suggest(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(word.lower(), choices, 1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"


def foreign_keys(kind: str) -> set[str]:
    """Those that mean nothing to that kind of benchmark."""
    return set(KINDS).union(*KINDS.values()) - {kind, *KINDS[kind]}


def _provider(written: str) -> str:
    short = written.strip().lower().removesuffix(SUFFIX.lower())
    if short in PROVIDERS:
        return PROVIDERS[short]
    if written.endswith(SUFFIX):  # a build of the user's own may have any
        return written
    meant = {"gpu": "cuda", "trt": "tensorrt"}.get(short, written)
    raise ValueError(f"unknown provider {written!r}; {suggest(meant, PROVIDERS)}")


def _format(written: str) -> str:
    if written.lower() not in FORMATS:
        raise ValueError(f"unknown format {written!r}; {suggest(written, FORMATS)}")
    return written.lower()


def _function(written: str) -> str:
    if not re.fullmatch(r".+\.py:[^\W\d]\w*", written):
        raise ValueError('write a file and a name in it, such as "benchmarks/tokenizer.py:prepare"')
    return _inside(written)


def _inside(path: str) -> str:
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
            limits[_metric(key)] = units.parse(value, unit) if unit else _number(value)
        except ValueError as error:
            mistakes.append(f"{key}: {error}")
    if mistakes:
        raise ValueError("\n".join(mistakes))
    return limits


def _number(written: Any) -> float:
    if type(written) not in (int, float) or not 0 <= written < 1e30:
        raise ValueError("write a number that is not negative, with no unit and no quotes")
    return float(written)


def _percent_or_off(written: Any) -> float | None:
    is_off = written is False or str(written).lower() == "off"
    return None if is_off else units.parse(written, units.FRACTION)


def _listed(written: Any) -> Any:
    return written if isinstance(written, list) else [written]


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def _ordered(bounds: list[float]) -> list[float]:
    if len(bounds) != 2 or not -(2**63) <= bounds[0] <= bounds[1] < 2**63:
        raise ValueError("write the lowest and the highest value, such as [0, 100]")
    return bounds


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
Function = Annotated[Text, AfterValidator(_function)]
Written = Annotated[Text, AfterValidator(_inside)]
Size = Annotated[int, Field(ge=0)]
SWEEP = (Field(min_length=1), BeforeValidator(_listed), AfterValidator(_distinct))


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Settings(Table):
    model: Text = ""
    function: Function | None = None
    command: Text | None = None
    format: Annotated[Text, AfterValidator(_format)] | None = None
    results: Written | None = None
    better: Literal["lower", "higher"] | None = None
    profile: Written | None = None
    inputs: Text | None = None
    rows: Annotated[list[Annotated[int, Field(ge=1)]], *SWEEP] = []
    reference: Function | None = None
    setup: Text | None = None
    python: Text | None = None
    runtimes: dict[Text, Text] = {}
    providers: Annotated[list[Provider], *SWEEP] = [CPU]
    provider_options: dict[Provider, dict[str, Any]] = {}
    device: Size = 0
    io_binding: bool | None = None
    threads: Annotated[list[Annotated[int, Field(ge=1)]], *SWEEP] = [1]
    optimization: Annotated[
        Literal["none", "basic", "extended", "all"], BeforeValidator(lambda v: str(v).lower())
    ] = "all"
    dims: dict[str, Annotated[list[Size], *SWEEP]] = {}
    shapes: dict[str, list[Size]] = {}
    ranges: dict[str, Annotated[list[float], AfterValidator(_ordered)]] = {}
    threshold: Percent = 0.03
    thresholds: dict[
        Annotated[str, AfterValidator(_metric)],
        Annotated[float | None, BeforeValidator(_percent_or_off)],
    ] = {}
    limits: Annotated[dict[str, float], BeforeValidator(_limits)] = {}
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    budget: Duration | None = None
    timeout: Duration = 120.0
    setup_timeout: Duration = 1800.0


class Benchmark(Settings):
    name: Annotated[Text, Field(max_length=200)]
    former_names: Annotated[list[Text], BeforeValidator(_listed)] = []

    @property
    def kind(self) -> str:
        return "function" if self.function else "command" if self.command else "model"

    @property
    def names_many_models(self) -> bool:
        """Whether `model` may be a pattern or a folder."""
        return bool(self.model) and not re.fullmatch(r"(?i)[^*?]*\.(onnx|ort)", self.model)

    @property
    def may_have_parts(self) -> bool:
        return bool(self.format or self.inputs or self.names_many_models)

    def interpreter(self, runtime: str) -> str | None:
        return self.runtimes[runtime] if runtime else self.python

    @property
    def recipe(self) -> dict[str, Any]:
        """The keys that say how a commit's model is made, which each commit knows best."""
        return {key: getattr(self, key) for key in ("model", "setup", "python", "runtimes")}


class RunSettings(Table):
    budget: Duration = 3600.0
    pins: Annotated[list[Text], BeforeValidator(_listed)] | None = None


class HistorySettings(Table):
    window: Annotated[int, Field(ge=1, le=1000)] = 50
    least_history: Annotated[int, Field(ge=3, le=1000)] = 8
    sigmas: Annotated[float, Field(gt=0, le=100)] = 4.0


class Config(Table):
    defaults: Settings = Field(default_factory=Settings.model_construct)
    benchmark: list[Benchmark] = []
    run: RunSettings = Field(default_factory=RunSettings.model_construct)
    history: HistorySettings = Field(default_factory=HistorySettings.model_construct)

    def settled(self) -> dict[str, Benchmark]:
        """Each benchmark with the defaults filled in. Tables are merged key by key."""
        return {own.name: self._with_defaults(own) for own in self.benchmark}

    def _with_defaults(self, own: Benchmark) -> Benchmark:
        inherited, given = {}, self.defaults.model_fields_set
        kinds = KINDS.keys() & own.model_fields_set or KINDS.keys() & given
        for key in given - foreign_keys(min(kinds, default="model")):
            default = getattr(self.defaults, key)
            if key not in own.model_fields_set:
                inherited[key] = default
            elif isinstance(default, dict):
                inherited[key] = default | getattr(own, key)
        return own.model_copy(update=inherited)
