"""What is stored about the commits of a branch."""

from dataclasses import dataclass
from typing import Literal

from bot.model.evidence import Machine
from bot.model.findings import Verdict


@dataclass(frozen=True)
class StoredCase:
    verdict: Verdict
    control: str | None
    runtime: str
    values: dict[str, float]
    changes: dict[str, tuple[float, float, float]]
    """For each gated metric: the change since the control commit, and its interval."""


@dataclass(frozen=True)
class Record:
    """One file on the data branch: the summaries of one run on one commit."""

    commit: str
    config: str
    time: str
    machine: Machine
    cases: dict[str, StoredCase]
    format: Literal[1] = 1
