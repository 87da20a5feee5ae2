"""What `trtexec --exportTimes` writes: one record an inference."""

from typing import Any

from bot.formats.json_shapes import Number, Shape, first_keys, shaped
from bot.formats.samples import measured, named
from bot.results.other_tools import Session

NAME = "trtexec"
FIELDS = {
    "latencyMs": "latency",
    "computeMs": "compute_time",
    "h2dMs": "host_to_device_time",
    "d2hMs": "device_to_host_time",
}


class Inference(Shape):
    latencyMs: Number
    computeMs: Number | None = None
    h2dMs: Number | None = None
    d2hMs: Number | None = None


def recognises(document: Any) -> bool:
    return "latencyMs" in first_keys(document)


def read(document: Any) -> Session:
    records, results = shaped(list[Inference], document), []
    for field, metric in FIELDS.items():
        samples = [getattr(record, field) for record in records]
        if samples and None not in samples:
            results.append(measured(NAME, named(metric, "ms"), samples))
    return Session(results)
