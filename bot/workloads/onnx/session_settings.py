"""What a worker is told about the session that it opens."""

from pathlib import Path
from typing import Any

from bot.build.target import Target
from bot.config import CPU, TENSORRT, Case
from bot.results.short_hash import digest
from bot.workloads.onnx import generation


def describe(target: Target, cpus: list[int], scratch: Path) -> dict[str, Any]:
    case, settings, is_base = target.case, target.case.benchmark, target.side == "base"
    own, options = case.own, settings.session_options
    is_parallel = isinstance(options, dict) and options.get("execution_mode") == "ORT_PARALLEL"
    # Other providers and parallel mode start threads, which one CPU would strangle.
    cpus = cpus if case.provider == CPU and not is_parallel else []
    return {
        "model": str(target.files[0]),
        "stages": {
            stage: "" if files[0] == target.files[0] else str(files[0])
            for stage, files in target.stages.items()
        },
        "scenario": "stream" if settings.stream else "traffic" if case.round else "single_call",
        "traffic": settings.traffic,
        "round": case.round,
        "stream": settings.stream and dict(settings.stream),
        "feed": "",
        "provider": case.provider,
        "device": settings.device,
        "provider_options": _provider_options(target, scratch),
        "io_binding": case.on_nvidia if settings.io_binding is None else settings.io_binding,
        "cpus": cpus[: case.threads],
        "callers": case.callers,
        "caller_cpus": _caller_cpus(case, cpus),
        "optimization": settings.optimization,
        "session_options": options,
        "libraries": case.libraries.places,
        "library_folders": case.libraries.folders,
        "dims": case.dims,
        "shapes": settings.shapes,
        "ranges": settings.ranges,
        "values": settings.values,
        "axes": case.axes,
        "renamed": case.renamed,
        "must_be_used": not is_base,  # a change may be what brings a model to its provider
        # The base may be older than an axis or an input that the config names.
        "required_axes": [] if is_base else list(own.dims),
        "required_inputs": case.path if is_base else [*own.shapes, *own.ranges, *own.values],
    } | generation.describe(target)


def _caller_cpus(case: Case, cpus: list[int]) -> list[int]:
    """The session's own threads keep theirs, if there are enough for all."""
    spare = cpus[:1] + cpus[case.threads :]
    return spare[: case.callers] if len(spare) >= case.callers else cpus


def _cuda_device(case: Case) -> int:
    named = str(case.benchmark.provider_options.get(case.provider, {}).get("device_id", ""))
    return int(named) if named.isdigit() else case.benchmark.device


def _provider_options(target: Target, scratch: Path) -> dict[str, Any]:
    case = target.case
    options = dict(case.benchmark.provider_options.get(case.provider, {}))
    if case.on_nvidia:
        options["device_id"] = _cuda_device(case)
    if case.provider == TENSORRT:
        # TensorRT's own key ignores the weights, so base and head would share one engine.
        identity = repr(
            (target.digest, case.dims, case.rows, case.part, case.benchmark.shapes, options)
        )
        root = Path(str(options.get("trt_engine_cache_path", scratch / "engines"))).expanduser()
        folder = root / digest(identity, 32)
        folder.mkdir(parents=True, exist_ok=True)
        options |= {"trt_engine_cache_enable": True, "trt_engine_cache_path": str(folder)}
        # Tactics are chosen by timing. Shared, equal layers get the same ones on both sides.
        options = {"trt_timing_cache_enable": True, "trt_timing_cache_path": str(root)} | options
    return {key: str(value) for key, value in options.items()}
