"""Small files in the shapes that other tools write. Each main result has a median of 20 ms."""

import json

import numpy as np

TIMES = [0.03, 0.01, 0.02, 0.015, 0.05]


def summary(times):
    figures = {"median": np.median, "mean": np.mean, "min": np.min, "max": np.max}
    return {key: float(function(times)) for key, function in figures.items()}


def pytest_benchmark(times=TIMES, python="3.12.1"):
    entry = {"name": "test_a", "fullname": "t.py::test_a", "options": {"min_rounds": 5}}
    stats = summary(times) | {"rounds": len(times), "data": list(times)}
    return {"machine_info": {"python_version": python}, "benchmarks": [entry | {"stats": stats}]}


def hyperfine(times=TIMES, codes=None):
    entry = {"command": "make", "times": list(times), "exit_codes": codes or [0] * len(times)}
    return {"results": [entry | summary(times) | {"user": 0.01, "system": 0.002}]}


def google_benchmark():
    common = {"run_name": "BM_a", "repetitions": 5, "time_unit": "us"}
    runs = [{"name": "BM_a", "run_type": "iteration", "real_time": t * 1e6} for t in TIMES]
    aggregates = [
        {"name": f"BM_a_{key}", "run_type": "aggregate", "aggregate_name": key, "real_time": value}
        for key, value in {"mean": 25e3, "median": 20e3, "stddev": 15811.4, "cv": 0.63}.items()
    ]
    return {"context": {"num_cpus": 2}, "benchmarks": [common | e for e in runs + aggregates]}


def pyperf():
    runs = [{"warmups": [[1, 9.0]]}, {"values": TIMES[:2], "warmups": [[8, 9.0]]}]
    return {"metadata": {"name": "a"}, "benchmarks": [{"runs": [*runs, {"values": TIMES[2:]}]}]}


def inference_profile():
    return {
        "model_type": "bert",
        "device": "CUDA",
        "batch_size": 8,
        "timestamp": 1700000000,
        "latency": {"mean_ms": 25, "min_ms": 10, "max_ms": 50, "p50_ms": 20, "p95_ms": 46},
        "memory": {"peak_memory_mb": 512.0, "allocated_mb": 400, "reserved_mb": 600},
        "throughput": {"samples_per_sec": 320, "tokens_per_sec": None},
    }


def browser_session(run="one", times=(30, 10, None, 20, 15, 50), agent="Firefox"):
    """Two sessions. None is a sample that failed."""
    repeats, good = len(times) // 2, [time for time in times if time is not None]
    samples = [
        {
            "run_id": run,
            "session_start": 1 + index // repeats,
            "repeat": index % repeats,
            "case_id": "c",
            "status": "error" if time is None else "ok",
            "totalRequestMs": time,
            "inferenceAndReadbackMs": time and time / 2,
            "js_heap_used_bytes_after": 1000,
        }
        for index, time in enumerate(times)
    ]
    figures = {
        f"{key}_p{p}": float(np.percentile(good, p)) * scale
        for key, scale in (("total_request_ms", 1), ("inference_and_readback_ms", 0.5))
        for p in (50, 95)
    }
    counts = {"successful_samples": len(good), "failed_samples": len(times) - len(good)}
    return {
        "schema": "vons.browser-benchmark/v1",
        "run_id": run,
        "backend": "direct",
        "requested_provider": "wasm",
        "sessions": 2,
        "warmup_excluded_per_session": 1,
        "repeats_per_session": repeats,
        "cases": 1,
        "environment": {"user_agent": agent},
        "runtime_info": {"threads": 1},
        "execution_provider_evidence": "requested",
        "session_records": [{"session_start": n, "load_ms": 100, "status": "ok"} for n in (1, 2)],
        "samples": samples,
        "summary": counts | figures | {"js_heap_before_max": None, "js_heap_after_max": 1000},
    }


def data_js(*uploads):
    """Each upload is a suite, a commit, a tool, and a name, value and unit."""
    entries = {}
    for date, (suite, commit, tool, *bench) in enumerate(uploads):
        benches = [dict(zip(("name", "value", "unit"), bench, strict=True))]
        upload = {"commit": {"id": commit}, "date": date * 1000, "tool": tool, "benches": benches}
        entries.setdefault(suite, []).append(upload)
    return "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": entries}, indent=2)


DOCUMENTS = {
    "pytest-benchmark": pytest_benchmark(),
    "google-benchmark": google_benchmark(),
    "hyperfine": hyperfine(),
    "pyperf": pyperf(),
    "trtexec": [{"latencyMs": time * 1e3, "computeMs": 1, "h2dMs": 0} for time in TIMES],
    "github-action-benchmark": [{"name": "a", "unit": "ms/iter", "value": 20, "range": "3"}],
    "browser-session": browser_session(),
    "inference-profile": inference_profile(),
}
TEXTS = {name: json.dumps(document, indent=1) for name, document in DOCUMENTS.items()} | {
    "go-bench": "goos: linux\n"
    + "".join(f"BenchmarkA-2 \t10\t{time * 1e9:.0f} ns/op\t0 allocs/op\n" for time in TIMES),
    "csv": "benchmark,value,unit\n" + "".join(f"a,{time * 1e3},ms\n" for time in TIMES),
}
