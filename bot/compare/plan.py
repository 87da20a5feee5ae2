"""What each case needs: pairs, runs alone, one try, or nothing as its finding is known."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.build.target import Target
from bot.config import Case
from bot.results.findings import Finding, Verdict

IDENTICAL = "model bytes, inputs, settings and runtime are the same on both sides."
CANNOT_RUN = "New: the base cannot run it."


@dataclass(frozen=True)
class Paired:
    base: Target
    head: Target
    may_be_new: bool = False
    """The base's config lacks it, and only running it shows whether the base has it."""


@dataclass(frozen=True)
class Alone:
    target: Target
    reference: Target | None = None
    has_base: bool = False
    """Then a limit that it breaks may not be its own doing."""
    is_timed: bool = True
    """If not, both sides are identical, but its settings have never been seen to work."""


Entry = Paired | Alone | Finding


@dataclass(frozen=True)
class Plan:
    paired: tuple[Paired, ...]
    alone: tuple[Alone, ...]
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Plan":
        entries = list(entries)
        return cls(
            tuple(entry for entry in entries if isinstance(entry, Paired)),
            tuple(entry for entry in entries if isinstance(entry, Alone)),
            tuple(entry for entry in entries if isinstance(entry, Finding)),
        )

    @property
    def cases(self) -> list[Case]:
        """Those that are to be run."""
        return [each.head.case for each in self.paired] + [each.target.case for each in self.alone]


def identical(case: Case, is_measured: bool = False) -> list[Finding]:
    note = f"Not {'compared' if is_measured else 'measured'}: {IDENTICAL}"
    return [
        Finding(case.name, metric, Verdict.UNCHANGED, 0.0, (0.0, 0.0), note=note)
        for metric in dict.fromkeys(["latency", *case.metrics])
    ]


def added(head: Target, note: str) -> list[Entry]:
    finding = Finding(head.case.name, "latency", Verdict.ADDED, note=note)
    return [finding, Alone(replace(head, side=""))]


def removed(name: str, reason: str) -> Finding:
    return Finding(name, "latency", Verdict.REMOVED, note=f"Not measured: {reason.rstrip('.')}.")
