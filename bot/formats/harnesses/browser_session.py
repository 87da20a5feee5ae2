"""Sessions of ONNX Runtime Web in a browser."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from bot.errors import FormatError
from bot.formats.json_models import JsonModel, Name, Number, validated
from bot.formats.quantities import quantity
from bot.formats.samples import failed, measured, named
from bot.results.other_tools import Result, Session

SIGNS = ["schema=vons.browser-benchmark/"]
SETTINGS = (
    *("backend", "requested_provider", "warmup_excluded_per_session", "repeats_per_session"),
    *("cases", "environment", "runtime_info", "execution_provider_evidence"),
)
STAGES = {
    "totalRequestMs": ("", "total_request_ms"),
    "inferenceAndReadbackMs": (" inference and readback", "inference_and_readback_ms"),
}
Count = Annotated[int, Field(ge=1)]


class Sample(JsonModel):
    run_id: str
    session_start: int | str
    repeat: int
    status: Literal["ok", "error"]
    totalRequestMs: Number | None = None
    inferenceAndReadbackMs: Number | None = None
    js_heap_used_bytes_before: Number | None = None
    js_heap_used_bytes_after: Number | None = None


class Start(JsonModel):
    session_start: int | str
    load_ms: Number | None = None
    status: str


class File(JsonModel):
    version: Literal["vons.browser-benchmark/v1"] = Field(alias="schema")
    run_id: Name
    backend: Name
    requested_provider: Name
    sessions: Count
    repeats_per_session: Count
    session_records: list[Start]
    samples: list[Sample]
    summary: dict[str, Number | str | None]

    @property
    def successes(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.status == "ok"]


def read(file: dict[str, Any]) -> Session:
    if file.get("status") == "error":
        raise FormatError(f"the run failed with {file.get('error')!r}. Measure again")
    run = validated(File, file)
    _require_whole(run)
    _require_true_summary(run)
    return Session(list(_results(run)), {key: file.get(key) for key in SETTINGS}, run.run_id)


def _results(file: File) -> Iterator[Result]:
    name, good = f"{file.backend}[{file.requested_provider}]", file.successes
    lost = len(file.samples) - len(good)
    failure = f"{lost} of {len(file.samples)} samples failed." if lost else ""
    for field, (stage, key) in STAGES.items():
        samples = [getattr(sample, field) for sample in good]
        if None in samples:
            raise FormatError(f"a sample with the status ok has no {field}. Measure again")
        if not samples:
            yield failed(name + stage, failure, count=lost)
            continue
        stated = {"median": _figure(file, f"{key}_p50"), "p95": _figure(file, f"{key}_p95")}
        result = measured(name + stage, quantity("ms"), samples, stated)
        yield replace(result, failure=result.failure or failure, failed_samples=lost)
    starts = [start for start in file.session_records if start.status == "ok"]
    if loads := [start.load_ms for start in starts if start.load_ms is not None]:
        result = measured(name, named("load_time", "ms"), loads)
        lost = len(file.session_records) - len(starts)
        yield replace(result, failure="A session failed." if lost else "", failed_samples=lost)


def _figure(file: File, key: str) -> float:
    if not isinstance(figure := file.summary.get(key), float):
        raise FormatError(f"summary.{key} is not a number. Give the file as the page wrote it")
    return figure


def _require_whole(file: File) -> None:
    sessions, repeats = file.sessions, file.repeats_per_session
    places = {(sample.session_start, sample.repeat) for sample in file.samples}
    counts = Counter(start for start, _ in places)
    if len(file.samples) != sessions * repeats:
        fault = f"it has {len(file.samples)} samples, not {sessions} sessions of {repeats} repeats"
    elif len(places) < len(file.samples) or set(counts.values()) != {repeats}:
        fault = "its samples do not have each repeat of each session once"
    elif counts.keys() != {start.session_start for start in file.session_records}:
        fault = "its session_records are not those of its samples"
    elif any(sample.run_id != file.run_id for sample in file.samples):
        fault = "a sample has the run_id of another run"
    else:
        return
    raise FormatError(f"{fault}. Measure again, and let the run finish")


def _require_true_summary(file: File) -> None:
    good = file.successes
    truths: dict[str, float | None] = {
        "successful_samples": len(good),
        "failed_samples": len(file.samples) - len(good),
    }
    for when in ("before", "after"):
        sizes = (getattr(sample, f"js_heap_used_bytes_{when}") for sample in good)
        truths[f"js_heap_{when}_max"] = max((s for s in sizes if s is not None), default=None)
    for key, truth in truths.items():
        if (claim := file.summary.get(key, truth)) != truth:
            raise FormatError(
                f"summary.{key} is {claim}, but the samples give {truth}. "
                "Give the file as the page wrote it"
            )
