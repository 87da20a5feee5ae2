"""What pyperf and pyperformance write with `--output`."""

from typing import Any, Literal

from bot.formats.json_models import JsonModel, Name, Number, picked, validated
from bot.formats.quantities import Quantity
from bot.formats.samples import SECONDS, measured, named
from bot.results.other_tools import Session

SIGNS = ["benchmarks.0.runs"]
KINDS = {
    "second": SECONDS,
    "byte": named("peak_memory", "B"),
    "integer": Quantity("value", "", 1.0, None),
}
SETTINGS = (
    *("cpu_model_name", "cpu_count", "platform", "python_implementation", "python_version"),
    *("inner_loops", "timeit_stmt", "timeit_setup", "command", "commit_id"),
)


class Metadata(JsonModel):
    name: Name
    unit: Literal["second", "byte", "integer"] = "second"


class Process(JsonModel):
    values: list[Number] = []
    """Already divided by the loops. Warm-ups are elsewhere, and calibration has none."""
    samples: list[Number] = []
    """Their name before pyperf 1.0."""


class Entry(JsonModel):
    runs: list[Process]
    metadata: dict[str, Any] = {}


class File(JsonModel):
    benchmarks: list[Entry]
    metadata: dict[str, Any] = {}


def read(file: File) -> Session:
    results, settings = [], {}
    for entry in file.benchmarks:
        metadata = file.metadata | entry.metadata
        about = validated(Metadata, metadata)
        samples = [value for run in entry.runs for value in run.values or run.samples]
        results.append(measured(about.name, KINDS[about.unit], samples))
        settings[about.name] = picked(metadata, *SETTINGS)
    return Session(results, settings)
