"""Which results form one series: those of one definition on one kind of runner."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bot.config import Case, name_lookup
from bot.history.store.record_file import RecordFile
from bot.host import gpu
from bot.host.machine import describe
from bot.results.evidence import Machine
from bot.results.metrics import PHASES
from bot.results.records import Record
from bot.results.short_hash import digest


def runner_kind(case: Case, machine: Machine) -> str:
    """How a segment starts: with what is known before measuring."""
    return _short(case.definition, *_hardware(machine)) + "-"


def segment(
    case: Case,
    machine: Machine,
    runtime: str,
    metrics: Collection[str] = (),
    used: Sequence[str] = (),
) -> str:
    """A runtime that `setup` installs is the commit's choice, and any other is the runner's.

    `used` are the GPUs that the case ran on.
    """
    gpus = sorted(map(gpu.kind, used))
    phases = [name for name in PHASES if name in metrics]  # a generation is not one call
    browser = runtime.partition(" in ")[2]  # always the runner's
    return runner_kind(case, machine) + _short(
        gpus, browser if case.benchmark.setup else runtime, *phases
    )


def _kind(segment: str) -> str:
    return segment.partition("-")[0] + "-"


def _earlier_spells(commits: list[tuple[str, set[str]]]) -> Iterator[tuple[str, str]]:
    """Each commit and kind after which that kind was interrupted, and then came back."""
    later, interrupted = set[str](), set[str]()
    for commit, kinds in reversed(commits):
        yield from ((commit, kind) for kind in kinds & interrupted)
        interrupted |= later - kinds
        later |= kinds


def _hardware(machine: Machine) -> tuple[str, str, int]:
    return machine.system, machine.cpu, machine.cpus


def _short(*parts: object) -> str:
    return digest(repr(parts), 6)


class ThisRunner:
    """Tells which stored results were measured on this kind of runner."""

    def __init__(self, cases: Sequence[Case]) -> None:
        host = self._host = describe()
        present_name, owner = name_lookup.renaming(cases), name_lookup.ownership(cases)
        self._kinds = {case.name: runner_kind(case, host) for case in cases}
        self._owner = functools.cache(lambda name: owner(present_name(name)))

    def made(self, case: Case, segment: str) -> bool:
        return segment.startswith(self._kinds[case.name])

    def since_edits(self, records: list[Record]) -> list[Record]:
        """With only the last spell of each definition on this runner. They are oldest first.

        A setting that is edited back would otherwise resume its old series, and never be compared
        with the commit before it.
        """
        kinds: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for record in records:
            for name, run in record.cases.items():
                is_here = run.is_paired and _hardware(record.machine) == _hardware(self._host)
                if is_here and (case := self._owner(name)):
                    kinds[case.name][record.commit].add(_kind(run.segment))
        outdated = {
            (name, *place)
            for name, commits in kinds.items()
            for place in _earlier_spells([*commits.items(), ("", {self._kinds[name]})])
        }

        def is_kept(record: Record, name: str) -> bool:
            case, kind = self._owner(name), _kind(record.cases[name].segment)
            return not case or (case.name, record.commit, kind) not in outdated

        return [
            replace(r, cases={name: run for name, run in r.cases.items() if is_kept(r, name)})
            for r in records
        ]

    def measured(self, file: RecordFile) -> dict[int, str]:
        """The name of the case for each such column. One that failed has no segment."""
        return {
            index: case.name
            for index, (name, segment) in enumerate(zip(file.cases, file.segment, strict=True))
            if (case := self._owner(name)) and self.made(case, segment)
        }
