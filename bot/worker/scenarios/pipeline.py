"""A generation over several files: an encoder, a decoder, and a decoder for the later tokens."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..inputs import kv_cache, shapes
from ..inputs.feed import feed_for, require_inputs
from ..onnx import binding
from . import Scenario
from .generation import Generation, stretched

HIDDEN, MASK = "encoder_hidden_states", "encoder_attention_mask"


class Pipeline(Scenario):
    def __init__(self, _session: Any, job: dict[str, Any]) -> None:
        self._sessions, self._phases = job["sessions"], job["generate"]["phases"]
        inputs = [item for session in self._sessions.values() for item in session.get_inputs()]
        shapes.require_axes(
            {str(i): each.shape for i, each in enumerate(inputs)}, job["required_axes"]
        )
        require_inputs([item.name for item in inputs], job["required_inputs"])
        job = job | {"required_axes": [], "required_inputs": []}
        self._job = job
        self._source, prompt = self._encoder_feed(job["generate"]["prompt_tokens"])
        if self._source and "first_token" not in self._phases:  # the cache is then made up
            length = self._encoded(self._plain)[HIDDEN].shape[1]
            axes = (axis for item in inputs for axis in item.shape if "encoder" in str(axis))
            job = job | {"dims": job["dims"] | dict.fromkeys(axes, length)}
        first, self._later = (
            Generation(
                self._sessions[stage],
                job | {"generate": job["generate"] | {"prompt_tokens": prompt, "phases": [phase]}},
            )
            for stage, phase in (("decoder", "first_token"), ("with_past", "per_token"))
        )
        self._prompt, self._steps = first.feed, self._later.feeds("per_token")
        self.feed = self._source or self._prompt
        calls = first.calls | self._later.calls
        self.calls = {phase: calls[phase] for phase in self._phases}
        self.tokens = first.tokens + self._later.tokens
        self._handed_over, self._growing = (self._fed_back(s) for s in ("decoder", "with_past"))
        # The encoder's part of the cache is made with the prompt, and never again.
        self._growing = {past: at for past, at in self._growing.items() if "encoder" not in past}
        self._takes = {s: _input_names(session) for s, session in self._sessions.items()}

    def bind(self) -> dict[str, Callable[[], object]]:
        runs = {stage: binding.feeding_back(s, self._job) for stage, s in self._sessions.items()}

        def run(stage: str, feed: dict[str, Any]) -> Any:
            return runs[stage](feed)

        def first_token() -> None:
            self._state = self._started(run)

        def per_token() -> None:
            state = self._state if "first_token" in self._phases else dict(self._later.start)
            for feed in self._steps:
                outputs = runs["with_past"](feed | state)
                for past, place in self._growing.items():
                    state[past] = outputs[place]

        phases = {"first_token": first_token, "per_token": per_token}
        return {name: phases[name] for name in self._phases}

    def checked(self) -> dict[str, tuple[Any, dict[str, Any]]]:
        """A call of each file, on what the one before it really gives."""
        calls = {}

        def run(stage: str, feed: dict[str, Any]) -> Any:
            calls["" if stage == "decoder" else stage] = self._sessions[stage], feed
            return self._plain(stage, feed)

        run("with_past", self._steps[0] | self._started(run))
        return dict(sorted(calls.items()))

    def _started(self, run: Callable[[str, dict[str, Any]], Any]) -> dict[str, Any]:
        """Runs the prompt. Gives what the later tokens take over from it."""
        encoded = self._encoded(run) if self._source else {}
        outputs = run("decoder", self._prompt | self._taken("decoder", encoded))
        cache = {past: outputs[place] for past, place in self._handed_over.items()}
        return self._later.start | self._taken("with_past", encoded) | cache

    def _encoded(self, run: Callable[[str, dict[str, Any]], Any]) -> dict[str, Any]:
        masks = {MASK: self._source["attention_mask"]} if "attention_mask" in self._source else {}
        return {HIDDEN: run("encoder", self._source)[0], **masks}

    def _plain(self, stage: str, feed: dict[str, Any]) -> list[Any]:
        return list(binding.outputs(self._sessions[stage], feed).values())

    def _taken(self, stage: str, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name in self._takes[stage]}

    def _fed_back(self, stage: str) -> dict[str, int]:
        """For the cache of the later tokens, the places among that stage's outputs."""
        signature = {item.name: item.shape for item in self._sessions["with_past"].get_inputs()}
        outputs = [item.name for item in self._sessions[stage].get_outputs()]
        presents = kv_cache.presents(signature, outputs)
        return {past: outputs.index(present) for past, present in presents.items()}

    def _encoder_feed(self, prompt: int | None) -> tuple[dict[str, Any], int | None]:
        """And the length of the decoder's prompt. An encoder of text takes the prompt itself."""
        if not (encoder := self._sessions.get("encoder")):
            return {}, prompt
        if HIDDEN not in _input_names(self._sessions["decoder"]):
            raise ValueError(f"The decoder has no input {HIDDEN}. Export both files together.")
        feed = feed_for(encoder, self._job)
        if not (tokens := kv_cache.tokens({name: item.shape for name, item in feed.items()})):
            return feed, prompt or 1
        along = [name for name, item in feed.items() if item.shape[:2] == feed[tokens].shape[:2]]
        return feed | {name: stretched(feed[name], 1, prompt) for name in along if prompt}, 1


def _input_names(session: Any) -> set[str]:
    return {item.name for item in session.get_inputs()}


prepare = Pipeline
