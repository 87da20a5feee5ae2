"""Quantities as people write them."""

import re

SECONDS, BYTES, PER_SECOND, BANDWIDTH, FRACTION = "s", "B", "1/s", "B/s", "%"

_SIZES = {
    name: size
    for power, prefix in enumerate(("", "kilo", "mega", "giga", "tera"))
    for name, size in [
        *((name, 1000.0**power) for name in (f"{prefix[:1]}b", f"{prefix}byte", f"{prefix}bytes")),
        (f"{prefix[0]}ib" if prefix else "b", 1024.0**power),
    ]
}
_FACTORS = {
    FRACTION: {"%": 0.01},
    SECONDS: {
        **dict.fromkeys(("ps", "picosecond", "picoseconds"), 1e-12),
        **dict.fromkeys(("ns", "nsec", "nanosecond", "nanoseconds"), 1e-9),
        **dict.fromkeys(("us", "\u03bcs", "usec", "microsecond", "microseconds"), 1e-6),
        **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1e-3),
        **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
        **dict.fromkeys(("m", "min", "minute", "minutes"), 60.0),
        **dict.fromkeys(("h", "hour", "hours"), 3600.0),
    },
    BYTES: _SIZES,
    PER_SECOND: {"/s": 1.0},
    BANDWIDTH: {f"{name}/s": size for name, size in _SIZES.items()},
}
_EXAMPLES = {
    FRACTION: '"3%"',
    SECONDS: '"20 ms"',
    BYTES: '"2 GB"',
    PER_SECOND: '"500/s"',
    BANDWIDTH: '"2 GB/s"',
}
_SCALES = {
    SECONDS: (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)),
    BYTES: (("GB", 1e9), ("MB", 1e6), ("kB", 1e3), ("B", 1.0)),
    PER_SECOND: (("/s", 1.0),),
    BANDWIDTH: (("GB/s", 1e9), ("MB/s", 1e6), ("kB/s", 1e3), ("B/s", 1.0)),
}
_QUANTITY = re.compile(r"\s*\+?(\d{1,15}(?:[.,]\d{1,15})?|\.\d{1,15})\s*(\S*)\s*")


def factor(name: str, unit: str) -> float | None:
    """How many of the base unit make one of that name."""
    return _FACTORS[unit].get(name.casefold())


def parse(written: object, unit: str) -> float:
    """The value in the base unit. Raises ValueError with advice on how to write it."""
    match = _QUANTITY.fullmatch(str(written))
    if match and not match[2] and unit == FRACTION:
        number = float(match[1].replace(",", "."))
        raise ValueError(
            f"{written} could mean {number:g}% or {number * 100:g}%; "
            f'write it in quotes with a percent sign, such as "{number:g}%"'
        )
    if not match or not (size := factor(match[2], unit)):
        raise ValueError(
            f"cannot read {written!r}; write a positive number and its unit in quotes, "
            f"such as {_EXAMPLES[unit]}"
        )
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]):
        raise ValueError(f"the comma in {written!r} is ambiguous; drop it, or use a decimal point")
    value = float(match[1].replace(",", ".")) * size
    if value == 0:
        raise ValueError(f"must be above zero, such as {_EXAMPLES[unit]}")
    return value


def show(value: float, unit: str, like: float | None = None) -> str:
    """Three significant digits, in the unit that suits `like`, so that a row can share one."""
    if unit not in _SCALES:  # another tool's own
        return f"{value:{',.0f' if abs(value) >= 1000 else '.4g'}} {unit}".strip()
    reference = abs(value if like is None else like)
    scales = _SCALES[unit]
    name, size = next((scale for scale in scales if reference >= scale[1]), scales[-1])
    scaled = value / size
    digits = 0 if abs(scaled) >= 99.95 else 1 if abs(scaled) >= 9.995 else 2
    return f"{scaled:,.{digits}f} {name}"
