"""Sizes for a model's dynamic axes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Union

Axis = Union[int, str, None]
Signature = Mapping[str, Sequence[Axis]]

SEQUENCE_LENGTH = 128
IMAGE_SIDE = 224
CHANNELS = 3
OTHER_LENGTHS = (512, 256, 576, 1024, 16_000, 1)
"""Windows that audio models take, a second of sound, and a single step."""
LENGTH = r"seq|length|token"
# The first match wins: "past_sequence_length" is a cache before it is a sequence.
SIZE_BY_NAME = (
    (r"batch|^n$|^b$", 1),
    (r"past", 0),
    (r"height|width|^h$|^w$", IMAGE_SIDE),
    (r"channel|^c$", CHANNELS),
    (LENGTH, SEQUENCE_LENGTH),
)
TIME = r"(num_)?(time|frames|steps|time_?steps)"
OF_A_DECODER = r"key|kv|cache|ids|tokens|embeds|^past[_.]?\d*$"
CACHE_AND_NEW_TOKENS = r"^total.*length|past.*\+"


def resolve(
    signature: Signature,
    dims: dict[str, int],
    shapes: dict[str, list[int]],
    hints: dict[str, list[int]],
) -> dict[str, list[int]]:
    """Each input's shape: from `shapes`, else `dims`, else the other side's, else the defaults."""
    sizes = dict(dims)
    # A forecaster's past is its data, and no cache.
    has_cache = any(re.search(OF_A_DECODER, name, re.IGNORECASE) for name in signature)
    resolved = {
        name: shapes[name] if name in shapes else _fill(axes, sizes, hints.get(name), has_cache)
        for name, axes in signature.items()
    }
    _cover_cache(signature, resolved, sizes, dims, shapes)
    return resolved


def other_guesses(signature: Signature) -> Iterator[dict[str, list[int]]]:
    """As hints, for a model that does not run on the usual sizes. An inner axis may be a batch."""

    def guess(axes: Sequence[Axis], position: int, inner: int, last: int) -> int:
        axis = axes[position]
        if (usual := _default(str(axis), position, axes)) != SEQUENCE_LENGTH:
            return usual
        is_inner = position < len(axes) - 1 and not re.search(LENGTH, str(axis), re.IGNORECASE)
        return inner if is_inner else last

    for last in (SEQUENCE_LENGTH, *OTHER_LENGTHS):
        for inner in dict.fromkeys((1, last)):
            yield {
                name: [guess(axes, position, inner, last) for position in range(len(axes))]
                for name, axes in signature.items()
            }


def set_rows(signature: Signature, resolved: dict[str, list[int]], rows: int) -> None:
    """Rows run along the first axis of the inputs where that is open and of the same length."""
    leading = {name: next(iter(signature[name]), None) for name in resolved if resolved[name]}
    open_ = [resolved[name] for name, axis in leading.items() if not is_fixed(axis)]
    if not open_ and next(iter(leading.values()), None) != rows:
        raise ValueError(
            "No input has a first axis of open size, so `rows` cannot be set. "
            "Export the model with a dynamic batch axis, or remove `rows`."
        )
    for shape in [shape for shape in open_ if shape[0] == open_[0][0]]:
        shape[0] = rows


def sequence_length(signature: Signature, resolved: dict[str, list[int]]) -> int:
    """The size of the first dynamic axis that is not a batch."""
    dynamic = (
        size
        for name, shape in resolved.items()
        for axis, size in zip(signature[name][1:], shape[1:])
        if axis != size
    )
    return next(dynamic, next((shape[1] for shape in resolved.values() if shape[1:]), 1))


def require_axes(signature: Signature, wanted: list[str]) -> None:
    named = sorted({axis for axes in signature.values() for axis in axes if isinstance(axis, str)})
    for name in wanted:
        if name not in named:
            raise ValueError(
                f"`dims` names the axis {name!r}, which the model does not have. "
                f"Its named axes: {', '.join(named) or 'none'}. For unnamed axes, use `shapes`."
            )


def is_fixed(axis: Axis) -> bool:
    return isinstance(axis, int) and axis >= 0


def _fill(
    axes: Sequence[Axis], sizes: dict[str, int], hint: list[int] | None, has_cache: bool
) -> list[int]:
    shape = []
    for position, axis in enumerate(axes):
        name = str(axis) if has_cache else str(axis).lower().replace("past", "")
        default = hint[position] if hint else _default(name, position, axes)
        if is_fixed(axis):
            shape.append(int(axis or 0))
        elif isinstance(axis, str) and axis:
            shape.append(sizes.setdefault(axis, default))
        else:
            shape.append(default)
    return shape


def _default(name: str, position: int, axes: Sequence[Axis]) -> int:
    for pattern, size in SIZE_BY_NAME:
        if re.search(pattern, name, re.IGNORECASE):
            return size
    if position == 0:
        return SEQUENCE_LENGTH if re.fullmatch(TIME, name, re.IGNORECASE) and axes[1:] else 1
    if len(axes) == 4:
        return CHANNELS if position == 1 and axes[3] not in (1, CHANNELS) else IMAGE_SIDE
    return SEQUENCE_LENGTH


def _cover_cache(
    signature: Signature,
    resolved: dict[str, list[int]],
    sizes: dict[str, int],
    dims: dict[str, int],
    shapes: dict[str, list[int]],
) -> None:
    """A decoder's mask spans the cached tokens and the new ones, whatever its axis is called."""
    new_tokens = (resolved.get("input_ids") or [SEQUENCE_LENGTH])[-1]
    total = sizes.get("past_sequence_length", 0) + new_tokens
    for name, axes in signature.items():
        for position, axis in enumerate(axes):
            unset = name not in shapes and axis not in dims
            if unset and re.search(CACHE_AND_NEW_TOKENS, str(axis)):
                resolved[name][position] = total
