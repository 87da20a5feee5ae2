"""What every kind of benchmark can do. Nothing above this package asks which kind it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from bot.build.builder import Builder
from bot.build.checkouts import Diff
from bot.build.target import Target
from bot.config import Case
from bot.errors import BenchmarkError
from bot.results.evidence import Pair, Run
from bot.results.outputs import Inspection
from bot.results.profile import Graph, Profile
from bot.results.stacks import Stacks, Subject
from bot.workloads.shared_context import Context


class Sides(NamedTuple):
    base: Target
    head: Target


@dataclass(frozen=True)
class Discovery:
    """The parts that one run showed a target to have, by name."""

    parts: dict[str, Case | BenchmarkError]
    error: BenchmarkError | None
    """There may be parts all the same, as when one test of a suite fails."""


class Workload(Protocol):
    """One serves all its cases in a comparison. Only `accepts`, `pair` and `run` are required."""

    context: Context
    profiles_its_samples: bool = False
    """Whether a call in its profile is one of its samples, and not a part of one."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def accepts(self, case: Case) -> bool: ...

    # Building

    def download(self, builder: Builder, cases: Sequence[Case]) -> None:
        """Writes the committed files that are needed. Runs none of the user's code."""
        for setup in {case.benchmark.setup or "" for case in cases}:
            builder.side.whole(setup)

    def parts(self, builder: Builder, case: Case) -> list[Case]:
        """The cases with a verdict each that its files give it on that side."""
        return [case]

    def target(self, builder: Builder, case: Case, side: str) -> Target:
        return builder.target(case, side)

    def unchanged(self, diff: Diff, cases: Sequence[Case]) -> list[Case]:
        """Those that git alone proves to be the same on both sides."""
        return []

    def are_same(self, base: Target, head: Target) -> bool:
        """Whether measuring could only show noise. Any doubt is a no."""
        return False

    def share_runtime(self, base: Target, head: Target) -> bool:
        """Whether both would use one installation of ONNX Runtime."""
        return False

    # Measuring

    def discover(self, target: Target) -> Discovery | None:
        """For parts that only a run can show."""
        return None

    def cover(self, given: Sequence[Sides]) -> list[Sides | tuple[str, str]]:
        """What to time so that all the changed work runs, or a case's name and why it cannot."""
        return list(given)

    def expect(self, target: Target, rounds: int) -> None:
        """A chance to get processes ready in the background."""
        return

    def next_round(self) -> None:
        """Called between two pairs or runs of a case, which must share no process."""
        return

    def pair(self, base: Target, head: Target, index: int) -> Pair: ...

    def holds_state(self, base: Target, head: Target) -> bool:
        """Whether the sides could come to differ only after many calls. If so, it has `soak`."""
        return False

    def soak(self, base: Target, head: Target, index: int, seconds: float) -> Pair:
        """A long pair, condensed. The first may take `seconds`, and the rest make as many calls."""
        raise TypeError(f"{type(self).__name__} holds no state.")

    def run(self, target: Target) -> Run: ...

    def run_beside(self, target: Target, reference: Target) -> list[Run]:
        """A run of each, for a kind that can have a `reference`."""
        return [self.run(target)]

    def try_once(self, target: Target) -> None:
        """Raises what measuring would, at less cost."""
        self.run(target)

    def has_quality(self, case: Case) -> bool:
        """If so, it has `score`."""
        return False

    def score(self, target: Target, judge: Target, seed: int) -> float:
        """Its quality, by the function or against the outputs that the side `judge` has."""
        raise TypeError(f"{type(self).__name__} has no quality.")

    # Explaining

    def has_profile(self, case: Case) -> bool:
        return False

    def profiles(self, base: Target, head: Target, again: bool = False) -> list[Profile]:
        """One of each side, of equally many calls. `again` asks for fresh ones."""
        return []

    def by_file(self, base: Target, head: Target) -> dict[str, Sides]:
        """Where several files have a profile each: the sides as seen from each, by its name."""
        return {"": Sides(base, head)}

    def has_stacks(self, case: Case) -> bool:
        return False

    def stacks(self, base: Target, head: Target, subject: Subject) -> list[Stacks]:
        """What the lines of each side's Python code cost, in a fresh pair."""
        return []

    def load_stages(self, target: Target) -> dict[str, float]:
        """The seconds of each, by what it does."""
        return {}

    def graph(self, target: Target) -> Graph:
        """The nodes as its file has them, where it has one."""
        return Graph([], None)

    def inspections(self, case: Case) -> tuple[Inspection, Inspection] | None:
        """The base's and the head's outputs, once both have been measured."""
        return None
