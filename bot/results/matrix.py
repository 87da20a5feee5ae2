"""One job of a matrix, and the files that a merge joined."""

import re
from dataclasses import dataclass, field

from bot.errors import UsageError
from bot.results.evidence import Machine
from bot.results.records import Record

MOST_SHARDS, MOST_RUNNERS = 1000, 100


@dataclass(frozen=True)
class Job:
    shard: int = 1
    shards: int = 1
    runner: str = ""
    """The kind of runner, in the user's word."""
    runners: tuple[str, ...] = ()
    """All the kinds that are to be merged."""
    only: tuple[str, ...] = ()
    plan: str = ""
    """A hash of the cases of all the shards."""
    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    """What defines each of its own cases, where that is not the default."""

    def __post_init__(self) -> None:
        if not 1 <= self.shard <= self.shards <= MOST_SHARDS:
            raise ValueError(
                f"There is no shard {self.shard}/{self.shards}. "
                f"Count from 1, and use at most {MOST_SHARDS:,}."
            )
        if len(self.runners) > MOST_RUNNERS:
            raise ValueError(f"Name at most {MOST_RUNNERS} kinds of runner.")
        if self.runners and self.runner not in self.runners:
            raise ValueError(f"Set `runner` to one of `runners`: {', '.join(self.runners)}.")

    @classmethod
    def parse(cls, shard: str = "", runner: str = "", runners: str = "") -> "Job":
        place = re.fullmatch(r"(\d{1,9})\s*(?:/|of)\s*(\d{1,9})", shard.strip() or "1/1")
        if not place:
            raise UsageError(f"Cannot read the shard {shard!r}. For the second of 8, write 2/8.")
        kinds = sorted({kind.strip() for kind in re.split(r"[,\n]", runners)} - {""})
        try:
            return cls(int(place[1]), int(place[2]), runner.strip(), tuple(kinds))
        except ValueError as error:
            raise UsageError(str(error)) from None

    @property
    def is_part(self) -> bool:
        """Whether its report is meant to be merged."""
        return self.shards > 1 or bool(self.runner)

    @property
    def share(self) -> float:
        """Its part of the false-alarm rate, which holds for all the jobs together."""
        return 1 / (self.shards * max(len(self.runners), 1))


@dataclass(frozen=True)
class Source:
    file: str
    sha256: str


@dataclass(frozen=True)
class Part(Source):
    """What a merged report keeps of each job's own."""

    job: Job
    machine: Machine
    record: Record | None


def on_runner(name: str, runner: str) -> str:
    """A case's name in a report that has several kinds of runner."""
    return f"{name} (on {runner})" if runner else name
