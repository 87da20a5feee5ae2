"""Which results form one series: those of one definition on one kind of runner."""

import functools
from collections.abc import Sequence

from bot.config import Case, name_lookup
from bot.history.store.record_file import RecordFile
from bot.host.machine import describe
from bot.results.evidence import Machine
from bot.results.short_hash import digest


def runner_kind(case: Case, machine: Machine) -> str:
    """How a segment starts: with what is known before measuring."""
    return _short(case.definition, machine.system, machine.cpu, machine.cpus) + "-"


def segment(case: Case, machine: Machine, runtime: str) -> str:
    """A runtime that `setup` installs is the commit's choice, and any other is the runner's."""
    gpus = machine.gpus if case.on_nvidia else []
    return runner_kind(case, machine) + _short(gpus, "" if case.benchmark.setup else runtime)


def _short(*parts: object) -> str:
    return digest(repr(parts), 6)


class ThisRunner:
    """Tells which stored results were measured on this kind of runner."""

    def __init__(self, cases: Sequence[Case]) -> None:
        host = describe()
        present_name, owner = name_lookup.renaming(cases), name_lookup.ownership(cases)
        self._kinds = {case.name: runner_kind(case, host) for case in cases}
        self._owner = functools.cache(lambda name: owner(present_name(name)))

    def made(self, case: Case, segment: str) -> bool:
        return segment.startswith(self._kinds[case.name])

    def measured(self, file: RecordFile) -> dict[int, str]:
        """The name of the case for each such column. One that failed has no segment."""
        return {
            index: case.name
            for index, (name, segment) in enumerate(zip(file.cases, file.segment, strict=True))
            if (case := self._owner(name)) and self.made(case, segment)
        }
