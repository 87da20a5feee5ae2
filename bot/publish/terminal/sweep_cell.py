"""The results of `run`, with their places in the sweeps."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    name: str
    entry: str
    """The name in the config."""
    part: str
    sizes: dict[str, int]
    """Rows and axes."""
    runtime: str
    provider: str
    threads: int
    status: str
    """One of ok, skipped and failed."""
    values: dict[str, float]
    """By metric, the main one first."""
    reference: float | None
    """The reference's median latency."""

    @property
    def speed_up(self) -> float | None:
        return self.reference / self.values["latency"] if self.reference else None
