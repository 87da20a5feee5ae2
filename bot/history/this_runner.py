"""Which stored results were measured on this kind of runner."""

import functools
from collections.abc import Sequence

from bot.config import Case, naming
from bot.history import segments
from bot.history.store.record_file import Sheet
from bot.host import machine


class ThisRunner:
    def __init__(self, cases: Sequence[Case]) -> None:
        host = machine.describe()
        present_name, owner = naming.renaming(cases), naming.ownership(cases)
        self._kinds = {case.name: segments.runner_kind(case, host) for case in cases}
        self._owner = functools.cache(lambda name: owner(present_name(name)))

    def made(self, case: Case, segment: str) -> bool:
        return segment.startswith(self._kinds[case.name])

    def measured(self, sheet: Sheet) -> dict[int, str]:
        """The name of the case for each such column. One that failed has no segment."""
        return {
            index: case.name
            for index, (name, segment) in enumerate(zip(sheet.cases, sheet.segment, strict=True))
            if (case := self._owner(name)) and self.made(case, segment)
        }
