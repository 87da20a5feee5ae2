"""CSV as spreadsheets save it: any usual separator, a title above the header, local numbers."""

import csv
import functools
import io
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bot.errors import FormatError
from bot.formats.quantities import Quantity, quantity
from bot.results.metrics import METRICS

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
COLUMNS = {
    "benchmark": ("benchmark", "benchmarkname", "name"),
    "value": ("value",),
    "unit": ("unit", "units"),
    "commit": ("commit", "sha", "commitsha", "commitid", "commithash", "revision"),
    "metric": ("metric",),
    "better": ("better",),
    "status": ("status",),
    "date": ("date", "timestamp", "datetime"),
}
PASSED = ("", "ok", "pass", "passed", "success", "true")
DIRECTIONS = {"": None, "lower": False, "smaller": False, "higher": True, "bigger": True}
LATENCY = ("time", "median", "p50", "duration")
NO_VALUE = ("", "-", "\u2013", "na", "n/a", "#n/a", "nan", "null", "none", "failed", "error")
GROUPING = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
SPELLINGS = {
    ".": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?"),
}


@dataclass(frozen=True)
class Table:
    separator: str
    lines: list[int]
    columns: dict[str, list[str]]

    def column(self, name: str) -> list[str]:
        return self.columns.get(name) or [""] * len(self.lines)

    def required(self, name: str) -> list[str]:
        if name not in self.columns:
            raise FormatError(f"it has no column named {name}. Add one")
        return self.columns[name]

    def filled(self, name: str) -> list[str]:
        if "" in (cells := self.required(name)):
            raise FormatError(f"line {self.lines[cells.index('')]} has no {name}. Fill it in")
        return cells

    def values(self) -> list[float | None]:
        """None where a cell says that there is no value."""
        cells = self.required("value")
        if self.separator != ";":
            try:
                return [None if (value := float(cell)) != value else value for cell in cells]
            except ValueError:
                pass
        cells = [unicodedata.normalize("NFKC", cell) for cell in cells]
        cells = [GROUPING.sub("", cell).replace("\u2212", "-") for cell in cells]
        point = self._decimal_point(cells)
        return [_number(line, cell, point) for line, cell in zip(self.lines, cells, strict=True)]

    def _decimal_point(self, cells: list[str]) -> str:
        """The cells that can be read in only one way decide for the others."""
        for cell in cells:
            fitting = [point for point, spelling in SPELLINGS.items() if spelling.fullmatch(cell)]
            if len(fitting) == 1:
                return fitting[0]
        usual = "," if self.separator == ";" else "."
        for line, cell in zip(self.lines, cells, strict=True):
            if EITHER_WAY.fullmatch(cell) and usual not in cell:
                raise FormatError(
                    f"line {line}: {cell} could be {cell.replace(',', '.')} or "
                    f"{re.sub('[.,]', '', cell)}. Save it without thousands separators, and with "
                    "commas between columns and a decimal point"
                )
        return usual


def _number(line: int, cell: str, point: str) -> float | None:
    if cell.casefold() in NO_VALUE:
        return None
    try:
        if SPELLINGS[point].fullmatch(cell):
            return float(cell.replace("," if point == "." else ".", "").replace(",", "."))
    except ValueError:
        pass
    raise FormatError(
        f"line {line}: cannot read the value {cell[:100]!r}. Write a number such as 12{point}5, "
        "with its unit in the column unit"
    )


def read_table(text: str) -> Table | None:
    """None unless an early line looks like a header of results."""
    stream = io.StringIO(unicodedata.normalize("NFC", text), newline=None)
    for number, line in enumerate(itertools.islice(stream, MOST_TITLE_LINES), 1):
        for separator in SEPARATORS:
            names = {_column_name(cell) for cell in line[:10_000].split(separator)} - {""}
            is_header = names >= {"benchmark", "value"} or len(names) >= 3
            if is_header and not line.lstrip().startswith(("[", "{")):
                return _read_rows(itertools.chain([line], stream), separator, number - 1)
    return None


def _column_name(cell: str) -> str:
    plain = re.sub(r"[\W_]", "", cell.casefold())
    return next((name for name, spellings in COLUMNS.items() if plain in spellings), "")


def _read_rows(lines: Iterable[str], separator: str, offset: int) -> Table:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, numbers = [], []
    try:
        header = next(reader)
        for row in reader:
            line = offset + reader.line_num
            # The header comes again where files were joined.
            if row == header or not "".join(row).strip():
                continue
            if len(row) != len(header):
                if row[0].startswith(("#", "```")):
                    continue
                row = _fitted(row, header, line)
            rows.append(row)
            numbers.append(line)
    except csv.Error as error:
        raise FormatError(f"line {offset + reader.line_num}: {error}. Check its quotes") from None
    names = list(map(_column_name, header))
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise FormatError(f"two columns give the {twice[0]}. Rename or remove one")
    if not rows:
        raise FormatError("it has a header and no rows. Add results")
    columns = {name: [row[i].strip() for row in rows] for i, name in enumerate(names) if name}
    return Table(separator, numbers, columns)


def _fitted(row: list[str], header: list[str], line: int) -> list[str]:
    if any(map(str.strip, row[len(header) :])):
        raise FormatError(
            f"line {line} has {len(row)} cells, and the header {len(header)}. "
            "Put quotes around a name or a number that holds the separator"
        )
    return (row + [""] * len(header))[: len(header)]


def entries(table: Table) -> Iterator[tuple[str, Quantity, float | None]]:
    """Each row's benchmark, what it measures, and its value as written. None if it failed."""
    columns = table.required("unit"), *map(table.column, ("metric", "better", "status"))
    has_units = any(columns[0])
    rows = zip(table.lines, table.filled("benchmark"), table.values(), *columns, strict=True)
    for line, name, value, unit, metric, better, status in rows:
        try:
            if has_units and value is not None and not (unit or metric):
                raise ValueError("it has no unit. Fill it in or, if it is a total, remove the row")
            kind = _kind(unit, metric, better)
        except ValueError as error:
            raise FormatError(f"line {line}: {error}") from None
        yield name, kind, value if not status or status.casefold() in PASSED else None


@functools.lru_cache(maxsize=1024)
def _kind(unit: str, metric: str, better: str) -> Quantity:
    kind, plain = quantity(unit), "_".join(metric.casefold().split())
    if better.casefold() not in DIRECTIONS:
        raise ValueError(f"better is {better[:100]!r}. Write lower or higher")
    if known := METRICS.get(plain := "latency" if plain in LATENCY else plain):
        if known.unit not in ("", kind.unit):
            raise ValueError(f"{plain} cannot be in {unit[:100]!r}. Use a unit like {known.unit}")
        kind = kind._replace(metric=plain, higher_is_better=known.higher_is_better)
    elif metric:
        kind = kind._replace(metric=metric)
    return kind._replace(higher_is_better=DIRECTIONS[better.casefold()]) if better else kind
