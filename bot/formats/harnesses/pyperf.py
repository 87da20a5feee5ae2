"""What pyperf and pyperformance write with `--output`."""

from typing import Any, Literal

from bot.formats.json_shapes import Name, Number, Shape, first_keys, member, picked, shaped
from bot.formats.quantities import Quantity
from bot.formats.samples import SECONDS, measured, named
from bot.results.other_tools import Session

KINDS = {
    "second": SECONDS,
    "byte": named("peak_memory", "B"),
    "integer": Quantity("value", "", 1.0, None),
}
SETTINGS = (
    *("cpu_model_name", "cpu_count", "platform", "python_implementation", "python_version"),
    *("inner_loops", "timeit_stmt", "timeit_setup", "command", "commit_id"),
)


class Metadata(Shape):
    name: Name
    unit: Literal["second", "byte", "integer"] = "second"


class Process(Shape):
    values: list[Number] = []
    """Already divided by the loops. Warm-ups are elsewhere, and calibration has none."""
    samples: list[Number] = []
    """Their name before pyperf 1.0."""


class Entry(Shape):
    runs: list[Process]
    metadata: dict[str, Any] = {}


class File(Shape):
    benchmarks: list[Entry]
    metadata: dict[str, Any] = {}


def recognises(document: Any) -> bool:
    return "runs" in first_keys(member(document, "benchmarks"))


def read(document: Any) -> Session:
    file, results, settings = shaped(File, document), [], {}
    for entry in file.benchmarks:
        metadata = file.metadata | entry.metadata
        about = shaped(Metadata, metadata)
        samples = [value for run in entry.runs for value in run.values or run.samples]
        results.append(measured(about.name, KINDS[about.unit], samples))
        settings[about.name] = picked(metadata, *SETTINGS)
    return Session(results, settings)
