"""What Google Benchmark writes with `--benchmark_format=json` or `--benchmark_out`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

from bot.formats.json_models import JsonModel, Name, Number, picked
from bot.formats.quantities import quantity
from bot.formats.samples import SECONDS, failed, measured, named
from bot.results.other_tools import Result, Session

SIGNS = ["benchmarks.0.run_type", "benchmarks.0.iterations", "benchmarks.0.real_time"]
CONTEXT = ("executable", "num_cpus", "caches", "cpu_scaling_enabled", "library_build_type")
AGGREGATES = ("mean", "median", "stddev", "cv", "BigO", "RMS")
FIELDS = {
    "real_time": SECONDS,
    "cpu_time": named("cpu_time", "s"),
    "items_per_second": quantity("items/s"),
    "bytes_per_second": quantity("B/s"),
    "max_bytes_used": named("peak_memory", "B"),
}


class Entry(JsonModel):
    name: Name
    run_name: Name | None = None
    run_type: Literal["iteration", "aggregate"] | None = None
    aggregate_name: str = ""
    family_index: int = 0
    per_family_instance_index: int = 0
    repetitions: int = 0
    time_unit: Literal["ns", "us", "ms", "s"] = "ns"
    real_time: Number | None = None
    cpu_time: Number | None = None
    items_per_second: Number | None = None
    bytes_per_second: Number | None = None
    max_bytes_used: Number | None = None
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""

    def identity(self) -> tuple[str, str]:
        """The benchmark, and the aggregate if this is one. Before 1.5 only the name told."""
        stem, _, suffix = self.name.rpartition("_")
        if self.run_type == "aggregate" or (not self.run_type and stem and suffix in AGGREGATES):
            return self.run_name or stem or self.name, self.aggregate_name or suffix or "other"
        return self.run_name or self.name, ""

    def figure(self, field: str) -> float | None:
        value: float | None = getattr(self, field)
        return value and value * (quantity(self.time_unit).factor if "time" in field else 1)


class File(JsonModel):
    benchmarks: list[Entry]
    context: dict[str, Any] = {}


def read(file: File) -> Session:
    runs: dict[tuple[str, int, int], list[Entry]] = defaultdict(list)
    aggregates: dict[tuple[str, int, int], dict[str, Entry]] = defaultdict(dict)
    notes = []
    for entry in file.benchmarks:
        name, aggregate = entry.identity()
        # A name that is registered twice is two benchmarks, and not two repetitions of one.
        key = name, entry.family_index, entry.per_family_instance_index
        if entry.skipped:
            notes.append(f"{name} was skipped: {entry.skip_message}")
        elif not aggregate:
            runs[key].append(entry)
        elif aggregate in ("mean", "median", "stddev"):
            aggregates[key][aggregate] = entry
    results = [r for key in runs | aggregates for r in _results(key[0], runs[key], aggregates[key])]
    return Session(results, {"context": picked(file.context, *CONTEXT)}, notes=notes)


def _results(name: str, runs: list[Entry], aggregates: dict[str, Entry]) -> Iterator[Result]:
    if errors := [entry for entry in (*runs, *aggregates.values()) if entry.error_occurred]:
        yield failed(name, errors[0].error_message or "It reported an error.", count=len(errors))
        return
    # Old versions round their times, and a name that is registered twice has two summaries.
    if runs and not all(
        a.run_type and a.repetitions in (0, len(runs)) for a in aggregates.values()
    ):
        aggregates = {}
    for field, kind in FIELDS.items():
        samples = [value for run in runs if (value := run.figure(field)) is not None]
        stated = {key: entry.figure(field) for key, entry in aggregates.items()}
        if field == "real_time" and len(samples) < len(runs):
            yield failed(name, "The file has no time for it.", count=len(runs) - len(samples))
            return
        if field == "real_time" or samples or any(stated.values()):
            yield measured(name, kind, samples, stated)
