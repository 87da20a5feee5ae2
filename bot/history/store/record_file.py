"""A record as a file. It is by column, which packs smaller and reads faster than by case."""

import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, TypeAdapter

from bot.errors import LaggardError
from bot.results.evidence import Machine
from bot.results.findings import Verdict
from bot.results.metrics import METRICS
from bot.results.records import Alert, Record, StoredCase

FORMAT = 1
T = TypeVar("T")
Number = Annotated[float, Field(allow_inf_nan=False)]
Change = Annotated[Number, Field(gt=-1)]


@dataclass(frozen=True)
class Sheet:
    """Each list but `alerts` has an item for each of `cases`."""

    format: Literal[1]
    commit: str
    config: str
    time: str
    machine: Machine
    alerts: list[Alert]
    cases: list[str]
    verdict: list[Verdict]
    segment: list[str]
    runtime: list[str]
    provider: list[str]
    control: list[str | None]
    is_control: list[bool]
    control_levels: dict[str, list[Number | None]]
    changes: dict[str, list[tuple[Change, Change, Change] | None]]
    values: dict[str, list[Number | None]]

    def __post_init__(self) -> None:
        columns: list[list[Any]] = [self.verdict, self.segment, self.runtime, self.control]
        columns += [self.is_control, self.provider, *self.control_levels.values()]
        columns += [*self.changes.values(), *self.values.values()]
        if any(len(column) != len(self.cases) for column in columns):
            raise ValueError("its columns differ in length")
        if not all(-1 < each.change < 1e50 and abs(each.level) < 700 for each in self.alerts):
            raise ValueError("an alert has an impossible size")
        metrics = {alert.metric for alert in self.alerts}
        if metrics.union(self.values, self.changes, self.control_levels) - METRICS.keys():
            raise ValueError("it has an unknown metric")

    def record(self, only: Iterable[int] | None = None) -> Record:
        cases = {
            self.cases[i]: StoredCase(
                *(self.verdict[i], self.control[i], self.runtime[i]),
                *(_row(self.values, i), _row(self.changes, i), self.segment[i]),
                *(_row(self.control_levels, i), self.is_control[i], self.provider[i]),
            )
            for i in (range(len(self.cases)) if only is None else only)
        }
        return Record(self.commit, self.config, self.time, self.machine, cases, self.alerts)


def dump(record: Record) -> bytes:
    cases = list(record.cases.values())
    sheet = Sheet(
        *(record.format, record.commit, record.config, record.time, record.machine),
        alerts=record.alerts,
        cases=list(record.cases),
        verdict=[case.verdict for case in cases],
        segment=[case.segment for case in cases],
        runtime=[case.runtime for case in cases],
        provider=[case.provider for case in cases],
        control=[case.control for case in cases],
        is_control=[case.is_control for case in cases],
        control_levels=_columns([case.control_levels for case in cases]),
        changes=_columns([case.changes for case in cases]),
        values=_columns([case.values for case in cases]),
    )
    return _adapter().dump_json(sheet) + b"\n"


def load(content: bytes, place: str) -> Sheet:
    """Raises ValueError if it is damaged."""
    try:
        return _adapter().validate_json(content)
    except ValueError:
        data = json.loads(content)
        version = data.get("format") if isinstance(data, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise LaggardError(
                f"{place} has format {version}. Upgrade Laggard to read it."
            ) from None
        raise


@functools.cache
def _adapter() -> TypeAdapter[Sheet]:
    return TypeAdapter(Sheet)


def _columns(rows: list[dict[str, T]]) -> dict[str, list[T | None]]:
    metrics = dict.fromkeys(metric for row in rows for metric in row)
    return {metric: [row.get(metric) for row in rows] for metric in metrics}


def _row(columns: dict[str, list[T | None]], index: int) -> dict[str, T]:
    return {name: item for name, items in columns.items() if (item := items[index]) is not None}
