"""The keys of laggard.toml. docs/config.md describes each."""

import functools
import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    WrapValidator,
)

from bot.config import quality
from bot.config.quality import Quality
from bot.config.session_options import Library, SessionOptions
from bot.config.values import (
    CPU,
    LISTED,
    SWEEP,
    Duration,
    Format,
    Function,
    Limits,
    Percent,
    Provider,
    Range,
    Size,
    Text,
    Thresholds,
    Values,
    Written,
    ordered,
)
from bot.results.metrics import QUALITY

LONGEST_NAME = 200
MOST_TOKENS, MOST_STEPS, MOST_CALLERS = 1_000_000, 100_000, 256
STORED_TOLERANCE = 1e-3
"""For expected outputs that are stored, where no `tolerance` is set."""
KINDS = {
    "model": {
        *("providers", "provider_options", "device", "io_binding", "optimization", "tolerance"),
        *("dims", "shapes", "ranges", "inputs", "rows", "reference", "values", "generate"),
        *("session_options", "libraries", "quality", "stream", "concurrency"),
    },
    "function": {"inputs", "rows"},
    "command": {"format", "results", "better", "profile"},
}
"""The key that makes each kind of benchmark, and the keys that not every kind has."""


def foreign_keys(kind: str) -> set[str]:
    """Those that mean nothing to that kind of benchmark."""
    return set(KINDS).union(*KINDS.values()) - {kind, *KINDS[kind]}


Sizes = Annotated[list[Size], *SWEEP]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Generation(Table):
    prompt_tokens: Annotated[list[Annotated[int, Field(ge=1, le=MOST_TOKENS)]], *SWEEP] = []
    new_tokens: Annotated[int, Field(ge=2, le=MOST_TOKENS)] = 32


class Stream(Table):
    state: Annotated[dict[Text, Text], Field(min_length=1)]
    """By input, the output that feeds it."""
    steps: Annotated[int, Field(ge=2, le=MOST_STEPS)] = 1000


class Between(Table):
    between: Annotated[list[Size], AfterValidator(ordered)]


@functools.cache
def _sizes() -> TypeAdapter[list[int]]:
    return TypeAdapter(Sizes)


def _sizes_or_range(written: Any, _union: object) -> list[int] | Between:
    if isinstance(written, dict):
        return Between.model_validate(written)
    return _sizes().validate_python(written, strict=True)


def _table_or_switch(written: Any, _union: object) -> Generation | bool:
    """Read without the union, which would list a mistake once for each of its members."""
    if not isinstance(written, bool | dict):
        raise ValueError("write true, false, or a table such as { new_tokens = 32 }")
    return written is not False and Generation.model_validate({} if written is True else written)


class Settings(Table):
    model: Text = ""
    function: Function | None = None
    command: Text | None = None
    format: Format | None = None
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
    session_options: SessionOptions = {}
    libraries: Annotated[list[Library], LISTED] = []
    dims: dict[str, Annotated[Sizes | Between, WrapValidator(_sizes_or_range)]] = {}
    shapes: dict[str, list[Size]] = {}
    ranges: dict[str, Range] = {}
    values: dict[str, Values] = {}
    generate: Annotated[Generation | bool | None, WrapValidator(_table_or_switch)] = None
    stream: Stream | None = None
    concurrency: Annotated[list[Annotated[int, Field(ge=1, le=MOST_CALLERS)]], *SWEEP] = []
    threshold: Percent = 0.03
    thresholds: Thresholds = {}
    limits: Limits = {}
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    quality: Quality = None
    budget: Duration | None = None
    timeout: Duration = 120.0
    setup_timeout: Duration = 1800.0

    @property
    def traffic(self) -> dict[str, list[int]]:
        """The lowest and the highest size of each axis that varies from call to call."""
        return {axis: own.between for axis, own in self.dims.items() if isinstance(own, Between)}

    @property
    def sizes(self) -> dict[str, list[int]]:
        """The sweep of each axis. One that varies stands at its highest."""
        return {a: s.between[1:] if isinstance(s, Between) else s for a, s in self.dims.items()}

    @property
    def prompts(self) -> list[int]:
        """The sweep of their lengths."""
        return self.generate.prompt_tokens if isinstance(self.generate, Generation) else []

    def threshold_of(self, metric: str) -> float | None:
        """None where it is switched off."""
        return self.thresholds.get(
            metric, quality.THRESHOLD if metric == QUALITY else self.threshold
        )


class Benchmark(Settings):
    name: Annotated[Text, Field(max_length=LONGEST_NAME)]
    former_names: Annotated[list[Text], LISTED] = []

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

    def has_kind_of(self, other: "Benchmark") -> bool:
        return self.kind == other.kind

    def runs_code_of(self, other: "Benchmark") -> bool:
        """Whether both have the same function or command, or neither has one."""
        return (self.function, self.command) == (other.function, other.command)

    def interpreter(self, runtime: str) -> str | None:
        return self.runtimes[runtime] if runtime else self.python

    @property
    def recipe(self) -> dict[str, Any]:
        """The keys that say how a commit's model is made, which each commit knows best."""
        return {key: getattr(self, key) for key in ("model", "setup", "python", "runtimes")}


class RunSettings(Table):
    budget: Duration = 3600.0
    pins: Annotated[list[Text], LISTED] | None = None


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
            elif isinstance(default, dict) and isinstance(getattr(own, key), dict):
                inherited[key] = default | getattr(own, key)
        return own.model_copy(update=inherited)
