"""A runner's noise."""

from dataclasses import dataclass

from bot.results.findings import Finding


@dataclass(frozen=True)
class Noise:
    """How one metric varies between equal models. All three figures are fractions."""

    benchmark: str
    metric: str
    spread: float
    detectable: float
    threshold: float


@dataclass(frozen=True)
class Calibration:
    noise: list[Noise]
    thresholds: dict[str, dict[str, float]]
    """For each benchmark and metric, the highest that any of its cases needs. 0 for off."""
    failures: list[Finding]
    notes: list[str]
