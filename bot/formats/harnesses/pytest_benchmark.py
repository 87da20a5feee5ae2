"""What `pytest --benchmark-json` writes."""

from typing import Any

from bot.formats.json_models import JsonModel, Name, Number, Summary, picked, validated
from bot.formats.samples import SECONDS, measured, with_parameters
from bot.results.other_tools import Result, Session

SIGNS = ["benchmarks.0.stats"]
MACHINE = ("system", "release", "machine", "python_implementation", "python_version")


class Stats(Summary):
    data: list[Number | str] = []


class Entry(JsonModel):
    name: Name
    fullname: Name | None = None
    params: dict[str, Any] | None = None
    stats: Stats
    options: dict[str, Any] = {}


class File(JsonModel):
    benchmarks: list[Entry]
    machine_info: dict[str, Any] = {}
    commit_info: dict[str, Any] = {}


def read(file: File) -> Session:
    cpu = picked(validated(dict[str, Any], file.machine_info.get("cpu", {})), "brand_raw", "count")
    settings = {
        "machine_info": picked(file.machine_info, *MACHINE) | {"cpu": cpu},
        "commit_info": picked(file.commit_info, "id"),
        **{f"{e.fullname or e.name}.options": e.options for e in file.benchmarks},
    }
    return Session([_result(entry) for entry in file.benchmarks], settings)


def _result(entry: Entry) -> Result:
    name, stats = entry.fullname or entry.name, entry.stats
    samples = [sample for sample in stats.data if not isinstance(sample, str)]
    # People cut the long lists short and say so in them. The summary is still that of the whole.
    result = measured(name, SECONDS, samples if samples == stats.data else (), stats.stated)
    # An id such as `shape0` is only a position. An object's address differs from run to run.
    params = {k: v for k, v in (entry.params or {}).items() if "UNSERIALIZABLE[" not in str(v)}
    is_whole = len(params) == len(entry.params or {})
    return with_parameters(result, params, name.partition("[")[0] if is_whole else name)
