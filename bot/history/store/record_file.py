"""A record as a file. It is by column, which packs smaller and reads faster than by case."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from bot.formats import versioned_json
from bot.formats.versioned_json import unknown_keys, with_unknown_keys
from bot.results.evidence import Machine
from bot.results.findings import Verdict
from bot.results.metrics import Format
from bot.results.records import Alert, Record, StoredCase

Change = Annotated[float, Field(gt=-1)]
COLUMNS = ("verdict", "segment", "runtime", "provider", "control", "is_control")
BY_METRIC = ("control_levels", "changes", "values")


@dataclass(frozen=True)
class RecordFile:
    """Each list but `alerts` has an item for each of `cases`."""

    format: Format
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
    control_levels: dict[str, list[float | None]]
    changes: dict[str, list[tuple[Change, Change, Change] | None]]
    values: dict[str, list[float | None]]

    def __post_init__(self) -> None:
        columns = [getattr(self, key) for key in COLUMNS]
        columns += [column for key in BY_METRIC for column in getattr(self, key).values()]
        if any(len(column) != len(self.cases) for column in columns):
            raise ValueError("its columns differ in length")
        if not all(each.change > -1 and abs(each.level) < 700 for each in self.alerts):
            raise ValueError("an alert has an impossible size")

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
    cases = record.cases.values()
    columns: dict[str, Any] = {key: [getattr(case, key) for case in cases] for key in COLUMNS}
    columns |= {key: _columns([getattr(case, key) for case in cases]) for key in BY_METRIC}
    about = record.format, record.commit, record.config, record.time, record.machine
    file = RecordFile(*about, record.alerts, list(record.cases), **columns)
    unknown = unknown_keys(record) | _columns([unknown_keys(case) for case in cases])
    return versioned_json.dump(with_unknown_keys(file, unknown))


def load(content: bytes) -> RecordFile:
    return versioned_json.load(RecordFile, content)


def _columns[T](rows: list[dict[str, T]]) -> dict[str, list[T | None]]:
    metrics = dict.fromkeys(metric for row in rows for metric in row)
    return {metric: [row.get(metric) for row in rows] for metric in metrics}


def _row[T](columns: dict[str, list[T | None]], index: int) -> dict[str, T]:
    return {name: item for name, items in columns.items() if (item := items[index]) is not None}
