"""Which inputs of a decoder are its tokens, and which its cache."""

from __future__ import annotations

import re
from collections.abc import Collection

from .shapes import Signature, is_fixed

TOKENS = re.compile(r"(?i)^(decoder_)?((input|token)_?ids?|ids|tokens|inputs?_embeds)$")
CACHE = re.compile(r"(?i)past|cache|kv")
TENSES = {"past", "prev", "in", "input", "present", "new", "next", "updated", "out", "output"}
SWITCH = "use_cache_branch"


def tokens(signature: Signature) -> str | None:
    """Their second axis is the sequence."""
    names = [name for name, axes in signature.items() if TOKENS.match(name) and len(axes) > 1]
    return min(names, key=lambda name: not name.startswith("decoder"), default=None)


def presents(signature: Signature, outputs: Collection[str]) -> dict[str, str]:
    """The output that feeds each input of the cache."""
    stems = {_stem(name): name for name in outputs}
    return {
        name: stems[_stem(name)]
        for name in signature
        if CACHE.search(name) and _stem(name) in stems and time_axis(signature, name) is not None
    }


def _stem(name: str) -> tuple[str, ...]:
    """The same for past_key_values.0.key and present.0.key, or for cache_k and new_cache_k."""
    words = re.findall(r"[a-z]+|\d+", name.lower().replace("key_values", ""))
    return tuple(word for word in words if word not in TENSES)


def time_axis(signature: Signature, name: str) -> int | None:
    """The one along which a cache grows. None if it is static."""
    axes = signature[name]
    dynamic = [position for position, axis in enumerate(axes) if not is_fixed(axis)]
    named = [position for position in dynamic if re.search("past|seq|len", str(axes[position]))]
    return max(named or filter(None, dynamic), default=None)  # else the first is the batch
