"""A profile file of any runtime."""

import json
import statistics
from pathlib import Path

from bot import units
from bot.errors import UsageError
from bot.formats.profiles import armnn, onnxruntime
from bot.results.evidence import Measurement
from bot.results.profile import Profile

OPENING = 65_536
LONGEST_TIME = 1e9


def read_profile(path: Path) -> Profile | None:
    """None if the file is neither an ONNX Runtime trace nor an Arm NN profile."""
    try:
        profile = _read(path)
        return profile and _checked(profile)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except KeyError as error:
        fault = f"it lacks {error}"
    except ValueError as error:
        fault = str(error)
    except (TypeError, AttributeError, OverflowError, RecursionError):
        fault = "a field holds something of the wrong kind"
    raise UsageError(
        f"Cannot read the profile {path}: {fault}. "
        "Give the file as the runtime wrote it, after at least one inference."
    )


def measurements(profile: Profile) -> list[Measurement]:
    """Medians over the calls: of the whole, then of each node."""
    rows = [(profile.name, "latency", profile.calls)]
    rows.append((profile.name, "first_run", profile.calls[:1]))
    for node in profile.nodes:
        name = f"{node.name} on {node.provider}"
        rows.append((name, "host_time" if node.on_device else "time", node.host))
        if node.on_device and node.kernels:
            rows.append((name, "kernel_time", node.kernels))
    return [
        Measurement(name, metric, statistics.median(times), units.SECONDS)
        for name, metric, times in rows
    ]


def _read(path: Path) -> Profile | None:
    with path.open("rb") as content:
        encoding = json.detect_encoding(content.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        opening = text.read(OPENING)
        if onnxruntime.START.match(opening):
            _require_size(path, onnxruntime.MOST_BYTES)
            text.seek(0)
            return onnxruntime.read(path.stem, text)
        if armnn.START.search(opening):
            _require_size(path, armnn.MOST_BYTES)
        whole = opening + text.read(armnn.MOST_BYTES)
    return armnn.read(path.stem, whole) if armnn.START.search(whole) else None


def _require_size(path: Path, most: int) -> None:
    if path.stat().st_size > most:
        raise UsageError(
            f"{path} is past the limit of {units.show(most, units.BYTES)}. Profile fewer calls."
        )


def _checked(profile: Profile) -> Profile:
    if not profile.calls:
        raise ValueError("it has no whole call")
    series = [profile.calls, *(t for n in profile.nodes for t in (n.host, n.kernels or ()))]
    if not all(0 <= seconds < LONGEST_TIME for times in series for seconds in times):
        raise ValueError("a time is negative or not finite")
    return profile
