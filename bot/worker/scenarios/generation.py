"""A sample is a prompt, and then one token a call with the cache fed back.

The tokens are seeded and not sampled, so both sides do the same work whatever they would predict.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..inputs import generated, kv_cache, resizing
from ..inputs.feed import feed_for
from ..inputs.shapes import is_fixed
from ..onnx import binding
from . import Scenario

MASK = re.compile(r"(decoder_)?(attention|attn)_mask")
LENGTHS = {"past_sequence_length": "past", "total_sequence_length": "total", "seqlens_k": "last"}


class Generation(Scenario):
    def __init__(self, session: Any, job: dict[str, Any]) -> None:
        self._session, self._job, plan = session, job, job["generate"]
        self._signature = {item.name: item.shape for item in session.get_inputs()}
        outputs = [item.name for item in session.get_outputs()]
        presents = kv_cache.presents(self._signature, outputs)
        self._cache = {past: outputs.index(present) for past, present in presents.items()}
        if not (tokens := kv_cache.tokens(self._signature)):
            raise ValueError("`generate` needs an input of tokens, such as input_ids. Remove it.")
        self._tokens, self._usual = tokens, feed_for(session, job)
        given = self._usual[tokens]
        prompt = plan["prompt_tokens"] or (given.shape[1] if given.shape[1] > 1 else 128)
        if job["has_short_context"]:
            prompt = max(prompt - plan["new_tokens"], 1)
        self._text = stretched(given, 1, prompt + plan["new_tokens"])
        steps = {
            "first_token": [(0, prompt)],
            "per_token": [(past, 1) for past in range(prompt, prompt + plan["new_tokens"] - 1)],
        }
        self._steps = {phase: steps[phase][: plan["most_calls"]] for phase in plan["phases"]}
        self.calls = {phase: len(own) for phase, own in self._steps.items()}
        self.tokens = len(given) * sum(self.calls.values())
        past, count = self._steps[plan["phases"][0]][0]
        self.start = {name: self._filled(name, past) for name in self._cache}
        self.feed = self._feed(past, count) | self.start
        self._past: dict[str, Any] = {}

    def bind(self) -> dict[str, Callable[[], object]]:
        run = binding.feeding_back(self._session, self._job)
        # An encoder's part of the cache is made with the prompt, and never again.
        growing = {past: at for past, at in self._cache.items() if "encoder" not in past}

        def phase(name: str, is_first: bool) -> Callable[[], object]:
            feeds = self.feeds(name)
            fed_back = (self._cache if name == "first_token" else growing).items()

            def call() -> None:
                past = self._past = dict(self.start) if is_first else self._past
                for feed in feeds:
                    outputs = run(feed | past)
                    for cached, place in fed_back:
                        past[cached] = outputs[place]

            return call

        return {name: phase(name, index == 0) for index, name in enumerate(self._steps)}

    def feeds(self, phase: str) -> list[dict[str, Any]]:
        return [self._feed(*step) for step in self._steps[phase]]

    def _feed(self, past: int, count: int) -> dict[str, Any]:
        """All but the cache. A model that has none is given the whole text every time."""
        total = past + count
        past = past if self._cache else 0
        lengths = {"past": past, "total": total, "last": total - 1}
        feed = {name: item for name, item in self._usual.items() if name not in self._cache}
        for name in feed.keys() - self._job["values"].keys():
            usual, axes = feed[name], self._signature[name]
            if name == self._tokens:
                feed[name] = np.ascontiguousarray(self._text[:, past:total])
            elif name == kv_cache.SWITCH:
                feed[name] = np.full_like(usual, past > 0)
            elif name in LENGTHS:
                feed[name] = np.full_like(usual, lengths[LENGTHS[name]])
            elif "position" in name and usual.ndim and usual.dtype.kind == "i":
                places = np.arange(past, total, dtype=usual.dtype)
                feed[name] = np.tile(places, (*usual.shape[:-1], 1))
            elif "token_type" in name:
                feed[name] = stretched(usual, -1, total - past)
            elif self._is_own_mask(name) and not is_fixed(axes[-1]):
                has_queries = usual.ndim > 2 and not is_fixed(axes[-2])
                mask = stretched(usual, -2, total - past) if has_queries else usual
                feed[name] = stretched(mask, -1, total)
        return feed

    def _is_own_mask(self, name: str) -> bool:
        """Beside decoder_input_ids, a plain attention_mask is the encoder's."""
        is_encoders = self._tokens.startswith("decoder") and not name.startswith("decoder")
        return bool(MASK.fullmatch(name)) and not is_encoders

    def _filled(self, name: str, length: int) -> Any:
        """A cache of that many tokens. An encoder's has the encoder's length."""
        usual = self._usual[name]
        if "encoder" in name and length:
            return usual
        shape = list(usual.shape)
        shape[kv_cache.time_axis(self._signature, name) or 0] = length
        generated.require_size(name, shape)
        return np.random.default_rng(0).random(shape, np.float32).astype(usual.dtype)


def stretched(tensor: Any, axis: int, size: int) -> Any:
    shape = list(tensor.shape)
    shape[axis] = size
    generated.require_size("of a generation", shape)
    return resizing.repeat(tensor, shape)


prepare = Generation
