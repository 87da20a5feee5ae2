"""The files that generate together, by the names that optimum exports them under."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bot.config import Case
from bot.workloads.onnx import sameness
from bot.workloads.workload import Sides

ENCODER, MERGED = "encoder_model", "decoder_model_merged"
DECODER, WITH_PAST = "decoder_model", "decoder_with_past_model"
PLAIN_ENCODER = f"{ENCODER}.onnx"
"""Often only the decoder is quantised."""
NAME = re.compile(f"({ENCODER}|{MERGED}|{DECODER}|{WITH_PAST})(.*)")


def is_wanted(case: Case) -> bool:
    """The `generate` of [defaults] gives way to a benchmark's own way of feeding or scoring."""
    own = case.own
    has_own_way = own.inputs or own.quality or own.stream or own.traffic
    return bool(own.generate or (case.benchmark.generate and not has_own_way))


def candidates(path: str) -> dict[str, str]:
    """By name, the paths that may belong with that one. A suffix such as _int8 carries over."""
    folder, name = posixpath.split(path)
    if not (named := NAME.fullmatch(name)):
        return {}
    names: tuple[str, ...] = (ENCODER, MERGED, DECODER, WITH_PAST)
    if named[1] != ENCODER:  # an export has its decoder in both forms
        names = (ENCODER, MERGED) if named[1] == MERGED else (ENCODER, DECODER, WITH_PAST)
    found = {each: posixpath.join(folder, each + named[2]) for each in names}
    return found | {PLAIN_ENCODER: posixpath.join(folder, PLAIN_ENCODER)}


def stages(path: str, exists: Callable[[str], bool]) -> dict[str, str]:
    """The paths of the encoder, if any, and of both decoders. Empty for a model that is alone."""
    found = {name: own for name, own in candidates(path).items() if exists(own)}
    decoder = found.get(MERGED) or found.get(DECODER)
    if not decoder or path not in found.values():
        return {}
    later = found.get(MERGED) or found.get(WITH_PAST) or decoder
    first = found.get(ENCODER) or found.get(PLAIN_ENCODER)
    encoder = {"encoder": first} if first else {}
    return encoder | {"decoder": decoder, "with_past": later} if encoder or later != decoder else {}


def in_folder(case: Case, folder: Path) -> str | None:
    """The file that stands for a whole export."""
    names = (f"{name}.onnx" for name in (MERGED, DECODER))
    return next((n for n in names if (folder / n).is_file()), None) if is_wanted(case) else None


def changed_files(sides: Sides) -> dict[str, Sides]:
    """The sides as seen from each file that works in their phases, by its name on the head.

    Files that are the same on both are left out, unless all are.
    """
    base, head = sides
    if not (base.stages or head.stages):
        return {"": sides}
    wanted = {"first_token": ("encoder", "decoder"), "per_token": ("with_past",)}
    found: dict[str, Sides] = {}
    for stage in (stage for phase in head.case.phases for stage in wanted[phase]):
        if stage != "encoder" or stage in head.stages:
            before, after = (
                replace(side, files=side.stages.get(stage, side.files)) for side in sides
            )
            found.setdefault(after.files[0].name, Sides(before, after))
    return {name: own for name, own in found.items() if not sameness.by_bytes(*own)} or found
