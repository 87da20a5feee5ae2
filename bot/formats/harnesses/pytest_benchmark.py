"""What `pytest --benchmark-json` writes."""

from typing import Any

from bot.formats.json_shapes import Name, Number, Shape, first_keys, member, picked, shaped
from bot.formats.samples import SECONDS, measured
from bot.results.other_tools import Result, Session

MACHINE = ("system", "release", "machine", "python_implementation", "python_version")


class Stats(Shape):
    median: Number | None = None
    mean: Number | None = None
    stddev: Number | None = None
    min: Number | None = None
    max: Number | None = None
    data: list[Number | str] = []


class Entry(Shape):
    name: Name
    fullname: Name | None = None
    stats: Stats
    options: dict[str, Any] = {}


class File(Shape):
    benchmarks: list[Entry]
    machine_info: dict[str, Any] = {}
    commit_info: dict[str, Any] = {}


def recognises(document: Any) -> bool:
    return "stats" in first_keys(member(document, "benchmarks"))


def read(document: Any) -> Session:
    file = shaped(File, document)
    cpu = picked(shaped(dict[str, Any], file.machine_info.get("cpu", {})), "brand_raw", "count")
    settings = {
        "machine_info": picked(file.machine_info, *MACHINE) | {"cpu": cpu},
        "commit_info": picked(file.commit_info, "id"),
        **{f"{e.fullname or e.name}.options": e.options for e in file.benchmarks},
    }
    return Session([_result(entry) for entry in file.benchmarks], settings)


def _result(entry: Entry) -> Result:
    name, stats = entry.fullname or entry.name, entry.stats
    stated = stats.model_dump(exclude={"data"})
    samples = [sample for sample in stats.data if not isinstance(sample, str)]
    if len(samples) == len(stats.data):
        return measured(name, SECONDS, samples, stated)
    # People cut the long lists short and say so in them. The summary is still that of the whole.
    return measured(name, SECONDS, stated=stated)
