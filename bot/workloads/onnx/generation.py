"""Whether a model is timed as a generation, and in which phases."""

from pathlib import Path
from typing import Any

from bot.build.target import Target
from bot.config import Case
from bot.formats import onnx_model
from bot.results.metrics import PHASES
from bot.worker.inputs import kv_cache
from bot.worker.inputs.shapes import is_fixed


def phases(case: Case, model: Path) -> tuple[str, ...]:
    """Empty for single calls."""
    settings, outline = case.benchmark, onnx_model.outline(model)
    inputs = outline.inputs if outline else {}
    # The traffic of [defaults] may be meant for other models.
    is_varied = case.own.traffic or any(a in settings.traffic for s in inputs.values() for a in s)
    if (
        settings.generate is False
        or case.stored
        or (not case.own.generate and (settings.stream or is_varied))
    ):
        return ()
    cache = kv_cache.presents(inputs, outline.outputs if outline else ())
    length = inputs[tokens][1] if (tokens := kv_cache.tokens(inputs)) else 0
    # Whoever sizes the cache or picks the branch has asked for that one call.
    is_chosen = {*cache, kv_cache.SWITCH} & {*settings.shapes, *settings.values} or any(
        size and "past" in axis for axis, size in case.dims.items()
    )
    is_decoder = cache and (length == 1 or not is_fixed(length))
    if not (case.own.generate or (is_decoder and (settings.generate or not is_chosen))):
        return ()
    return PHASES[1:] if length == 1 else PHASES  # such a model is never given the prompt


def describe(target: Target, most_calls: int | None = None) -> dict[str, Any]:
    """For the worker's job. `most_calls` is for each phase."""
    case, scenario = target.case, "pipeline" if target.stages else "generation"
    plan = case.generation | {"phases": case.phases, "most_calls": most_calls}
    return {"scenario": scenario, "generate": plan} if case.phases else {}
