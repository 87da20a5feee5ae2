"""Results as CSV with the columns benchmark, value and unit. Repeated rows are samples."""

import re
from collections import defaultdict

from bot.errors import FormatError
from bot.formats.csv_table import entries, read_table
from bot.formats.quantities import Quantity
from bot.formats.samples import failed, measured
from bot.results.other_tools import Session

SIGN = re.compile("")  # only reading tells


def read(text: str) -> Session | None:
    if not (table := read_table(text)):
        return None
    if len(set(table.column("commit"))) > 1:
        raise FormatError("it has the results of several commits. Keep those of one")
    series: dict[str, dict[Quantity, list[float]]] = defaultdict(lambda: defaultdict(list))
    failures: dict[tuple[str, str], int] = defaultdict(int)
    for name, kind, value in entries(table):
        samples = series[name][kind._replace(factor=1.0)]
        if value is None:
            failures[name, kind.metric] += 1
        else:
            samples.append(value * kind.factor)
    for name, kinds in series.items():
        # A row that failed may have no unit.
        unknown = [k.unit for k, samples in kinds.items() if samples and k.higher_is_better is None]
        if unknown and len(kinds) > 1 and "metric" not in table.columns:
            raise FormatError(
                f"some rows of {name!r} have the unknown unit {unknown[0]!r}. "
                "Correct it, or add a column metric"
            )
    results = [
        failed(name, "A row failed or has no value.", kind, count)
        if (count := failures[name, kind.metric])
        else measured(name, kind, samples)
        for name, kinds in series.items()
        for kind, samples in kinds.items()
    ]
    return Session(results)
