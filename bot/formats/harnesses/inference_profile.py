"""Inference profile results: summaries of latency, memory and throughput, one object a result."""

from collections.abc import Iterator
from typing import Any

from bot.formats.json_shapes import Name, Number, Shape, first_keys, shaped
from bot.formats.quantities import quantity
from bot.formats.samples import measured, named
from bot.results.other_tools import Result, Session

LATENCY = {
    "median": "p50_ms",
    "stddev": "std_ms",
    **{key: f"{key}_ms" for key in ("mean", "min", "max", "p95", "p99")},
}
OTHERS = {
    "peak_memory_mb": named("peak_memory", "MB"),
    "allocated_mb": named("allocated_memory", "MB"),
    "reserved_mb": named("reserved_memory", "MB"),
    "samples_per_sec": quantity("samples/s"),
    "tokens_per_sec": quantity("tokens/s"),
}


class Entry(Shape):
    model_type: Name
    device: Name
    batch_size: int
    latency: dict[str, Number | None]
    memory: dict[str, Number | None] = {}
    throughput: dict[str, Number | None] = {}


def recognises(document: Any) -> bool:
    return {"model_type", "latency"} <= first_keys(_listed(document))


def read(document: Any) -> Session:
    return Session([r for entry in shaped(list[Entry], _listed(document)) for r in _results(entry)])


def _listed(document: Any) -> Any:
    return document if isinstance(document, list) else [document]


def _results(entry: Entry) -> Iterator[Result]:
    name = f"{entry.model_type}[{entry.device.lower()},batch_size={entry.batch_size}]"
    stated = {key: entry.latency.get(field) for key, field in LATENCY.items()}
    yield measured(name, quantity("ms"), stated=stated)
    figures = entry.memory | entry.throughput
    for field, kind in OTHERS.items():
        if figures.get(field) is not None:
            yield measured(name, kind, stated={"median": figures[field]})
