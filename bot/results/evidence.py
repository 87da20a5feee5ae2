"""What was measured, and where."""

from dataclasses import dataclass, field

from bot import units


@dataclass(frozen=True)
class Phase:
    """A part of each sample, such as the prompt of a generation."""

    samples: list[float]
    waits: list[float]
    calls: int = 1
    """How many it makes in a sample. Its metric is the time of one."""


@dataclass(frozen=True)
class Run:
    """What one process measured. Times are in seconds, sizes in bytes, and 0 is unknown."""

    samples: list[float]
    waits: list[float]
    """How long each sample waited for a CPU that other work had."""
    load_time: float = 0.0
    first_run: float = 0.0
    peak_memory: int = 0
    model_size: int = 0
    gpu_memory: int | None = None
    tokens: int = 0
    shapes: dict[str, list[int]] = field(default_factory=dict)
    axes: dict[str, list[int | str | None]] = field(default_factory=dict)
    """The inputs' shapes as the model declares them."""
    providers: list[str] = field(default_factory=list)
    runtime: str = ""
    rows: int = 0
    reported: dict[str, float] = field(default_factory=dict)
    """For one run of a harness, which has no samples: its value of each metric."""
    phases: dict[str, Phase] = field(default_factory=dict)
    """By metric. Together they make up each sample."""
    mean_batch: float = 0.0
    """Where the batch varies from call to call."""
    sliced: bool = False
    """Whether its calls alternated with the other side's in slices."""
    gpus: list[str] = field(default_factory=list)
    callers: int = 0
    """Under `concurrency`, how many calls were under way at any time."""


@dataclass(frozen=True)
class Soak:
    """Of a pair that lived for seconds. Its runs have no samples, only `reported` values."""

    calls: int
    """Of each side."""
    first_change: float
    """The log of head over base at its start."""
    leak: float
    """The bytes that the head keeps with each call, less the base's."""


@dataclass(frozen=True)
class Pair:
    """Two fresh processes that took turns, so that samples at one index met the same noise."""

    base: Run
    head: Run
    seconds: float
    soak: Soak | None = None


@dataclass
class Evidence:
    """All the raw data of one case."""

    benchmark: str
    screening: list[Pair] = field(default_factory=list)
    rerun: list[Pair] = field(default_factory=list)
    alone: list[Run] = field(default_factory=list)
    reference: list[Run] = field(default_factory=list)
    """Those of the `reference`, which took turns with the runs in `alone`."""
    soaks: list[Pair] = field(default_factory=list)
    soak_rerun: list[Pair] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(pair.seconds for pair in self.screening + self.rerun)

    @property
    def head_runs(self) -> list[Run]:
        return [pair.head for pair in self.rerun or self.screening] or self.alone


@dataclass(frozen=True)
class Measurement:
    benchmark: str
    metric: str
    value: float
    unit: str


@dataclass(frozen=True)
class Machine:
    system: str
    cpu: str
    cpus: int
    memory: int
    gpus: list[str]

    @property
    def hardware(self) -> str:
        memory = units.show(self.memory, units.BYTES)
        return ", ".join(filter(None, [self.cpu, f"{self.cpus} CPUs", memory, *self.gpus]))


UNKNOWN_MACHINE = Machine("", "", 0, 0, [])
