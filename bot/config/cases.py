"""A case: one point of a benchmark's sweeps, or one part of that, with a verdict of its own."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bot.config import startup
from bot.config.schema import Benchmark, Generation
from bot.config.session_options import Libraries
from bot.config.values import CPU, CUDA, PROVIDERS, TENSORRT
from bot.results.metrics import OF_HARNESSES, PHASES, QUALITY, Gate
from bot.results.short_hash import digest

GATED_BY_DEFAULT = ("latency", "mean", "peak_memory")
GATED_UNDER_LOAD = ("throughput", "p95")
DEFINING_KEYS = (
    *("function", "command", "format", "better", "inputs"),
    *("device", "io_binding", "optimization", "shapes", "ranges", "values", "stream"),
    *("session_options", "libraries"),
)
ON_GPUS = (CUDA, TENSORRT, PROVIDERS["webgpu"])
TRAFFIC_ROUND = 32
PATH = re.compile(r"\[when .*\]$")
"""How a name ends where Laggard chose input values, to reach another path through a model."""


@dataclass(frozen=True)
class Case:
    """Some cases have parts, known only once a side is built: results, or stored cases."""

    name: str
    benchmark: Benchmark
    provider: str
    """Empty for a function or a command."""
    threads: int
    """0 leaves a function or a command all the CPUs."""
    dims: dict[str, int]
    own: Benchmark
    """Without the defaults, which may name axes and inputs that only other models have."""
    rows: int | None = None
    runtime: str = ""
    callers: int = 0
    """0 without `concurrency`."""
    prompt_tokens: int | None = None
    picked: tuple[str, ...] = ()
    """The names of the only parts to measure."""
    part: str = ""
    label: str = ""
    """Among many models, the one that this part has."""
    stored: Path | None = None
    """The inputs to replay."""
    reported: tuple[str, ...] = ()
    """For a harness's result, the metrics that it has. The main one is first."""
    phases: tuple[str, ...] = ()
    """For a model that generates, the metrics that time the parts of a sample."""
    path: tuple[str, ...] = ()
    """The inputs whose values Laggard chose."""
    renamed: dict[str, str] = field(default_factory=dict)
    """On the base, the head's names for inputs."""
    axes: dict[str, list[int | str | None]] = field(default_factory=dict)
    """On the base, by input, the head's axes."""
    shard: tuple[int, int] = (1, 1)
    """Which of how many shards it is in, where each has some of its parts."""
    retired: Benchmark | None = None
    """For a case that the head's config no longer has, the base's entry."""
    proposed: Benchmark | None = None
    """The head's entry, where its `quality` waits for the merge."""
    libraries: Libraries = field(default_factory=Libraries)
    """Known once a side is built."""

    @property
    def names(self) -> list[str]:
        """Its name, then those that it had."""
        sweep = self.name.removeprefix(self.own.name)
        return [self.name, *(former + sweep for former in self.own.former_names)]

    @property
    def reference(self) -> "Case | None":
        """The function that `run` times beside it."""
        if not (function := self.benchmark.reference):
            return None
        case = self.with_settings(model="", function=function)
        return replace(case, name=f"{self.name} (reference)", provider="", runtime="", callers=0)

    @property
    def on_nvidia(self) -> bool:
        return self.provider in (CUDA, TENSORRT)

    @property
    def whole_name(self) -> str:
        """For a part, the name of the case that it belongs to."""
        return self.name.removesuffix(f"[{self.part}]") if self.part else self.name

    @property
    def source(self) -> str:
        """The same for cases that one process measures together."""
        return self.whole_name if self.reported else self.name

    @property
    def round(self) -> int:
        """Where calls differ, how many make the sequence that every process times whole."""
        settings = self.benchmark
        if self.phases:
            return 0
        if settings.stream:  # each caller has its own
            return settings.stream.steps * max(self.callers, 1)
        return TRAFFIC_ROUND * bool(settings.traffic)

    @property
    def generation(self) -> dict[str, int | None]:
        plan = self.benchmark.generate
        new_tokens = (plan if isinstance(plan, Generation) else Generation()).new_tokens
        return {"prompt_tokens": self.prompt_tokens, "new_tokens": new_tokens}

    @property
    def is_larger_size(self) -> bool:
        """Whether its sweep has a smaller one."""
        sweeps = [(self.rows, self.benchmark.rows), (self.prompt_tokens, self.benchmark.prompts)]
        sweeps += [(size, self.benchmark.sizes[axis]) for axis, size in self.dims.items()]
        return any(size and size > min(sizes) for size, sizes in sweeps)

    @property
    def definition(self) -> str:
        """A hash of what is measured."""
        return digest(json.dumps(self.choices, sort_keys=True, default=str))

    @property
    def choices(self) -> dict[str, Any]:
        """What is measured. Defaults are left out, so that new keys do not change it."""
        settings, fields = self.benchmark, Benchmark.model_fields
        values = {key: (getattr(settings, key), fields[key].default) for key in DEFINING_KEYS} | {
            "provider": (self.provider, CPU),
            "provider_options": (settings.provider_options.get(self.provider, {}), {}),
            "threads": (self.threads, 1),
            "dims": (self.dims, {}),
            "traffic": (settings.traffic, {}),
            "rows": (self.rows, None),
            "concurrency": (self.callers, 0),
            "generate": (self.generation if settings.generate else settings.generate, None),
        }
        return {key: value for key, (value, default) in values.items() if value != default}

    @property
    def gate(self) -> Gate:
        settings, gated = self.benchmark, [*GATED_BY_DEFAULT, *self.phases]
        gated += GATED_UNDER_LOAD if self.callers else ()
        if self.reported:  # a harness's mean still holds the time that other work took
            gated = [self.reported[0], *{"peak_memory"}.intersection(self.reported)]
        floors = {
            name: startup.FLOOR
            for name in startup.METRICS
            if startup.has_default_gate(settings, name) and name not in gated and self._has(name)
        }
        chosen = dict.fromkeys(gated, settings.threshold) | settings.thresholds
        chosen |= dict.fromkeys(floors, startup.THRESHOLD)
        return Gate(
            settings.threshold,
            {name: value for name, value in chosen.items() if value and self._has(name)},
            {name: value for name, value in settings.limits.items() if self._has(name)},
            settings.budget,
            floors,
        )

    @property
    def metrics(self) -> list[str]:
        """Those of the gate, and the one that is scored apart from the timing."""
        return [*self.gate.metrics, QUALITY] if self.benchmark.quality else self.gate.metrics

    def outgrows(self, other: "Case") -> bool:
        """Whether it differs from the other only by sizes that are no smaller."""
        same = ("own", "provider", "threads", "runtime", "part", "callers")
        return (
            all(getattr(self, key) == getattr(other, key) for key in same)
            and (self.rows or 0) >= (other.rows or 0)
            and (self.prompt_tokens or 0) >= (other.prompt_tokens or 0)
            and all(size >= other.dims[axis] for axis, size in self.dims.items())
        )

    def covers(self, name: str) -> bool:
        """Whether a finding of that name is this case's, or that of one of its parts."""
        name = name if name == self.name else PATH.sub("", name)
        is_part = name.startswith(f"{self.name}[") and name.endswith("]")
        has_parts = self.benchmark.may_have_parts and not self.part
        return name == self.name or (is_part and has_parts and self._is_in_shard(name))

    def only(self, *names: str) -> "Case":
        """Narrowed to some of the names that it covers."""
        names = tuple(name if name == self.name else PATH.sub("", name) for name in names)
        return replace(self, picked=() if self.name in names else names)

    def wants(self, part: str) -> bool:
        name = f"{self.name}[{part}]"
        return name in self.picked if self.picked else self._is_in_shard(name)

    def with_settings(self, **changes: Any) -> "Case":
        return replace(self, benchmark=self.benchmark.model_copy(update=changes))

    def with_path(self, values: dict[str, int | bool]) -> "Case":
        written = ",".join(f"{name}={json.dumps(value)}" for name, value in values.items())
        case = self.with_settings(values=self.benchmark.values | values)
        return replace(case, name=f"{self.name}[when {written}]", path=tuple(values))

    def with_part(self, part: str, **changes: Any) -> "Case":
        name = f"{self.name}[{part}]" if part else self.name
        return replace(self, name=name, part=part, **changes)

    def _is_in_shard(self, name: str) -> bool:
        """By its name alone, so that both sides agree even if their other parts differ."""
        index, count = self.shard
        return int(digest(name), 16) % count == index - 1

    def _has(self, metric: str) -> bool:
        """[defaults] may gate metrics that only other cases have."""
        if metric == QUALITY:
            return False
        if self.reported:
            return metric in self.reported
        is_own = metric in self.own.thresholds or metric in self.own.limits
        if metric in PHASES:
            return is_own or metric in self.phases
        if metric == "throughput" and self.callers:
            return True
        if metric == "gpu_memory":
            has_gpu = set(ON_GPUS) & set(self.benchmark.providers)
            return self.provider in ON_GPUS or (is_own and not has_gpu)
        return is_own or metric not in (*_ABSENT[self.benchmark.kind], *OF_HARNESSES)


_OF_MODELS = ("model_size", "samples_per_second", "tokens_per_second")
_ABSENT = {"model": (), "function": _OF_MODELS, "command": (*_OF_MODELS, "load_time", "first_run")}
