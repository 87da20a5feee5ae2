"""The history that github-action-benchmark keeps in data.js."""

import datetime
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from bot.formats import namesakes
from bot.formats.histories import dates
from bot.formats.json_models import JsonModel, Name, Quotable, validated
from bot.formats.quantities import Quantity, quantity
from bot.results.grouping import grouped

DIRECTIONS = {"customBiggerIsBetter": True, "customSmallerIsBetter": False}
RATE_TOOLS = ("pytest", "benchmarkjs")


class Bench(JsonModel):
    name: Name
    value: Quotable | None = None
    unit: str


class Commit(JsonModel):
    id: Name


class Upload(JsonModel):
    commit: Commit
    date: float = Field(ge=0, lt=1e14)
    """Milliseconds since 1970."""
    tool: str = ""
    benches: list[Bench]


class File(JsonModel):
    entries: dict[str, list[Upload]]


def entries(document: Any) -> Iterator[tuple[str, str, str, Quantity, float | None]]:
    """The commit, time, benchmark, what it measures and its value as written, oldest first."""
    suites = validated(File, document).entries
    uploads = [(suite, upload) for suite, uploads in suites.items() for upload in uploads]
    pairs = {(suite, bench.name) for suite, upload in uploads for bench in upload.benches}
    suites_with = Counter(name for _, name in pairs)
    for suite, upload in sorted(uploads, key=lambda pair: pair[1].date):
        time = dates.written(datetime.datetime.fromtimestamp(upload.date / 1000, datetime.UTC))
        kinds = ((bench, _kind(bench.unit, upload.tool)) for bench in upload.benches)
        alike = grouped(((bench.name, kind.metric), (kind, bench.value)) for bench, kind in kinds)
        for (written, _), group in alike.items():
            name = f"{suite}: {written}" if suites_with[written] > 1 else written
            values = [value and value * kind.factor for kind, value in group]
            for own, entry in zip(namesakes.ranked(name, values, len(group)), group, strict=True):
                yield upload.commit.id, time, own, *entry


def _kind(unit: str, tool: str) -> Quantity:
    # Go's further figures follow the first unit, as in "ns/op\t 0 B/op".
    kind = quantity(unit.partition("\t")[0])
    usual = tool in RATE_TOOLS if kind.higher_is_better is None else kind.higher_is_better
    return kind._replace(higher_is_better=DIRECTIONS.get(tool, usual))
