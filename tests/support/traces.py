"""Profiles: real ones of a model, and made-up ones with exact times."""

import json

import numpy as np
import onnxruntime as ort

from bot.explain import node_names
from bot.formats import onnx_model
from bot.formats.profiles import read_profile
from bot.results.profile import Node, Profile


def recorded(model, folder, calls=3):
    """The file that ONNX Runtime writes."""
    options = ort.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(folder / "trace")
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = ort.InferenceSession(model.SerializeToString(), options)
    feed = {
        item.name: np.ones([size if isinstance(size, int) else 1 for size in item.shape], "f")
        for item in session.get_inputs()
    }
    for _ in range(calls):
        session.run(None, feed)
    return folder / session.end_profiling()


def profiled(model, folder):
    file = folder / "model.onnx"
    file.write_bytes(model.SerializeToString())
    return node_names.annotate(read_profile(recorded(model, folder)), onnx_model.graph(file))


def made_up(*nodes, calls=8, noise=0.0, seed=0):
    """Each node is a name, a type and seconds, then any other fields."""
    rng, made = np.random.default_rng(seed), []
    for name, op_type, seconds, *fields in nodes:
        times = list(seconds * rng.lognormal(0, noise, calls))
        made.append(Node(name, op_type, **{"provider": "CPU", "host": times} | dict(*fields)))
    return Profile("m", list(map(sum, zip(*(node.host for node in made), strict=True))), made)


def node_event(name, op_type, start, duration, provider="CPU"):
    args = {"op_name": op_type, "provider": f"{provider}ExecutionProvider"}
    return {
        "cat": "Node",
        "name": f"{name}_kernel_time",
        "ts": start,
        "dur": duration,
        "args": args,
    }


def call_event(start, duration):
    return {"cat": "Session", "name": "model_run", "ts": start, "dur": duration}


def armnn(workloads, calls=6):
    """A profile in the middle of a log. `workloads` gives each one's microseconds."""

    def event(number, time):
        measured = {"type": "Measurement", "raw": [time] * calls, "unit": "us"}
        start = measured | {"raw": [9e9] * calls}
        clocks = {
            f"Wall clock time (Start)_#{number}": start,
            f"Wall clock time_#{number}": measured,
        }
        return {"type": "Event", **clocks}

    execute = event(4, sum(workloads.values())) | {
        f"{name}Workload_Execute_#{number}": event(number, time)
        for number, (name, time) in enumerate(workloads.items(), 5)
    }
    root = {"optimize_measurements_#1": event(1, 7)}
    root["inference_measurements_#3"] = event(3, 1e6) | {"Execute_#4": execute}
    return f"Info: ArmNN v33.0.0\n{json.dumps({'ArmNN': root}, indent=1)}\nInfo: Shutdown\n"
