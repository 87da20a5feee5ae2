"""What `trtexec --exportTimes` writes: one record an inference."""

from collections.abc import Iterator

from bot.formats.json_models import JsonModel, Number
from bot.formats.samples import measured, named
from bot.results.other_tools import Result

SIGNS = ["0.latencyMs"]
FIELDS = {
    "latencyMs": "latency",
    "computeMs": "compute_time",
    "h2dMs": "host_to_device_time",
    "d2hMs": "device_to_host_time",
}


class Inference(JsonModel):
    latencyMs: Number
    computeMs: Number | None = None
    h2dMs: Number | None = None
    d2hMs: Number | None = None


def read(file: list[Inference]) -> Iterator[Result]:
    for field, metric in FIELDS.items():
        samples = [getattr(inference, field) for inference in file]
        if None not in samples:
            yield measured("trtexec", named(metric, "ms"), samples)
