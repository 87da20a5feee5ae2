"""What `go test -bench` prints, as Go's proposal 14313 defines it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from bot.errors import FormatError
from bot.formats.quantities import Quantity, quantity
from bot.formats.samples import failed, measured
from bot.results.other_tools import Result, Session

SIGN = re.compile(
    r"^[ \t]*(Benchmark\S*[ \t]+\d+[ \t]+[\d.]+[ \t]|--- FAIL: Benchmark|goos: \w)", re.MULTILINE
)
NAME = re.compile(r"Benchmark(?![a-z])\S*")
SETTING = re.compile(r"([a-z][^\sA-Z:]*):(?:\s+(.*))?")
FAILURE = re.compile(r"--- FAIL: (Benchmark\S*)")
FAILED_PACKAGE = re.compile(r"FAIL\s+(\S+)")
MOST_SETTINGS = 100
Setting = tuple[str, str]


@dataclass
class Series:
    samples: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: int = 0


class Log:
    """A line such as `pkg: x` holds for the results below it."""

    def __init__(self) -> None:
        self.settings: dict[str, str] = {}
        self.series: dict[str, dict[tuple[Setting, ...], Series]] = defaultdict(dict)
        self.directions: dict[str, bool] = {}
        self._pending = ""
        self._is_explained = False

    def take(self, line: str) -> None:
        fields = line.split()
        if failure := FAILURE.search(line):
            self._series(failure[1]).failures += 1
            self._pending, self._is_explained = "", True
        elif package := FAILED_PACKAGE.match(line):
            # A panic or a failed build names no benchmark.
            if not self._is_explained:
                self._series(package[1]).failures += 1
            self._pending, self._is_explained = "", False
        elif fields[0] == "panic:":
            self._is_explained = False
        elif NAME.fullmatch(fields[0]):
            self._pending = fields[0]  # what it prints may push its figures to a later line
            self._take_figures(fields[1:])
        elif fields[0] == "Unit" and (
            better := {"better=higher", "better=lower"} & set(fields[2:])
        ):
            self.directions[fields[1]] = "better=higher" in better
        elif setting := SETTING.fullmatch(line):
            if setting[1] in self.settings or len(self.settings) < MOST_SETTINGS:
                self.settings[setting[1]] = setting[2] or ""
        elif self._pending and fields[2:3] == ["ns/op"]:
            self._take_figures(fields)

    def _take_figures(self, fields: list[str]) -> None:
        if not fields or not fields[0].isdecimal():
            return
        figures = [(u, float(v)) for v, u in zip(fields[1::2], fields[2::2], strict=True)]
        if not figures:
            raise ValueError
        series = self._series(self._pending)
        for unit, value in figures:
            series.samples[unit].append(value)
        self._pending = ""

    def _series(self, name: str) -> Series:
        return self.series[name].setdefault(tuple(self.settings.items()), Series())


def read(text: str) -> Session:
    log = Log()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        try:
            if line:
                log.take(line)
        except ValueError:
            raise FormatError(
                f"line {number} is not a name, a count and pairs of value and unit: "
                f"{line[:200]!r}. Give the whole output of `go test`"
            ) from None
    results = []
    for name, places in log.series.items():
        common = set.intersection(*map(set, places))
        for place, series in places.items():
            apart = ", ".join(f"{k}={v}" for k, v in place if (k, v) not in common)
            results += _results(f"{name} ({apart})" if apart else name, series, log.directions)
    return Session(results, {key: log.settings.get(key) for key in ("goos", "goarch", "cpu")})


def _results(name: str, series: Series, directions: dict[str, bool]) -> list[Result]:
    if series.failures:
        return [failed(name, "`go test` reported a failure.", count=series.failures)]
    results: dict[str, Result] = {}
    for unit, samples in series.samples.items():
        kind = quantity(unit)
        if kind.metric in results:  # such as a rate of the benchmark's own, after another
            kind = Quantity(unit, unit, 1.0, kind.higher_is_better)
        kind = kind._replace(higher_is_better=directions.get(unit, kind.higher_is_better))
        results[kind.metric] = measured(name, kind, samples)
    return list(results.values())
