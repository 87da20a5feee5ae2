"""What another tool measured. Times are in seconds, sizes in bytes and rates per second."""

from dataclasses import dataclass, field
from typing import Any

from bot.results.evidence import Measurement
from bot.results.matrix import Source


@dataclass(frozen=True)
class Result:
    """One metric of one benchmark."""

    name: str
    metric: str
    """For a unit that Laggard does not know, that unit."""
    unit: str
    higher_is_better: bool | None
    """None where neither the unit nor the file tells."""
    value: float | None = None
    """The median of the samples, or else what the file states. None for a failed entry."""
    samples: list[float] = field(default_factory=list)
    """Empty where the file has only a summary."""
    summary: dict[str, float] = field(default_factory=dict)
    """Of a latency: those of mean, stddev, min, max, p95 and p99 that are known."""
    failure: str = ""
    """Set even if only some samples failed."""
    failed_samples: int = 0
    parameters: dict[str, str] = field(default_factory=dict)
    family: str = ""
    """Its name without any parameters."""


@dataclass(frozen=True)
class Session:
    """One run of a harness."""

    results: list[Result]
    """The main metric of each benchmark comes before its others."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The options and the environment, on which pooled sessions must agree."""
    run_id: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Listing:
    """What `show` read, or what `merge` pooled."""

    format: str
    measurements: list[Measurement]
    results: list[Result] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, format: str, results: list[Result], sources: list[Source], notes: list[str]
    ) -> "Listing":
        measurements = [
            Measurement(result.name, metric, value, result.unit)
            for result in results
            if result.value is not None
            for metric, value in ({result.metric: result.value} | result.summary).items()
        ]
        return cls(format, measurements, results, sources, list(dict.fromkeys(notes)))

    @property
    def exit_code(self) -> int:
        return 3 if any(result.value is None for result in self.results) else 0
