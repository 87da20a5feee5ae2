"""What another tool's unit measures, and how it converts."""

import functools
import re
import unicodedata
from typing import NamedTuple

from bot import units


class Quantity(NamedTuple):
    metric: str
    unit: str
    factor: float
    higher_is_better: bool | None


CALL = re.compile(r"(op|operation|it|iter|iteration|call|run|loop|inference|req|request)s?")
COUNTS = ("allocs", "allocations", "instructions", "cycles")
RATES = {"hz": "/s", "fps": "frames/s", "qps": "queries/s", "rps": "req/s"}
RATE_METRICS = {
    **dict.fromkeys(("tok", "token", "tokens"), "tokens_per_second"),
    **dict.fromkeys(("sample", "samples"), "samples_per_second"),
}


@functools.lru_cache(maxsize=1024)
def quantity(written: str) -> Quantity:
    written = " ".join(written.split())
    plain = unicodedata.normalize("NFKC", written).casefold().rstrip(".").replace(" per ", "/")
    what, _, per = (part.strip() for part in RATES.get(plain, plain).partition("/"))
    seconds, size = _seconds(what), units.factor(what, units.BYTES)
    if (period := _seconds(per)) and not seconds:
        if size:
            return Quantity("bandwidth", units.BANDWIDTH, size / period, True)
        return Quantity(RATE_METRICS.get(what, "throughput"), units.PER_SECOND, 1 / period, True)
    if not per or CALL.fullmatch(per):
        if seconds:
            return Quantity("latency", units.SECONDS, seconds, False)
        if size:
            return Quantity("memory", units.BYTES, size, False)
    elif seconds:
        return Quantity(f"s/{per}", f"s/{per}", seconds, False)
    is_cost = size or what in COUNTS or what.endswith("-bytes")
    return Quantity(written or "value", written, 1.0, False if is_cost else None)


def _seconds(name: str) -> float | None:
    return None if name == "m" else units.factor(name, units.SECONDS)  # it could be millions
