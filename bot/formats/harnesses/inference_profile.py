"""Inference profile results: summaries of latency, memory and throughput, one object a result."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator

from bot.formats.json_models import JsonModel, Name, Number
from bot.formats.quantities import quantity
from bot.formats.samples import measured, named
from bot.results.other_tools import Result

SIGNS = ["model_type latency", "0.model_type 0.latency"]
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


class Entry(JsonModel):
    model_type: Name
    device: Name
    batch_size: int
    latency: dict[str, Number | None]
    memory: dict[str, Number | None] = {}
    throughput: dict[str, Number | None] = {}


File = Annotated[list[Entry], BeforeValidator(lambda f: f if isinstance(f, list) else [f])]


def read(file: File) -> Iterator[Result]:
    for entry in file:
        name = f"{entry.model_type}[{entry.device.lower()},batch_size={entry.batch_size}]"
        stated = {key: entry.latency.get(field) for key, field in LATENCY.items()}
        yield measured(name, quantity("ms"), stated=stated)
        figures = entry.memory | entry.throughput
        for field, kind in OTHERS.items():
            if figures.get(field) is not None:
                yield measured(name, kind, stated={"median": figures[field]})
