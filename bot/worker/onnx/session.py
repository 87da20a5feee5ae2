"""One ONNX Runtime session. Each public method answers one request of the controller."""

import contextlib
import gc
import importlib
import os
import sys
import time
from typing import Any, Optional

import onnxruntime as ort

from .. import scenarios, value_file
from ..callers import Callers
from ..devices import cuda
from ..inputs import shapes
from ..inputs.feed import feed_for, shapes_of
from ..run_queue import RunQueue
from ..scenarios import single_call  # noqa: F401  here, so that no fork has to import it
from ..timing import Timed
from ..wording import UNUSED_PROVIDER
from . import binding, inspection, providers
from . import options as user_options

OPTIMIZATION = {
    "none": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
    "basic": ort.GraphOptimizationLevel.ORT_ENABLE_BASIC,
    "extended": ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
}
FATAL_ONLY = 4
STORED_FAULT = "The model failed on its stored inputs. Check that they are the ones it takes."


class Session(Timed):
    session: Any
    scenario: scenarios.Scenario
    _callers: Optional[Callers] = None

    def locate_runtime(self) -> dict[str, Any]:
        return {"folder": os.path.dirname(os.path.realpath(ort.__file__))}

    def open(self, job: dict[str, Any]) -> dict[str, Any]:
        """Only that, as stored inputs are read by the model's signature."""
        self.session = _open(job, providers.find(job))
        return self._signature()

    def _signature(self) -> dict[str, Any]:
        return {
            "inputs": {item.name: item.type for item in self.session.get_inputs()},
            "outputs": {item.name: item.type for item in self.session.get_outputs()},
        }

    def replay(self, feed: str, outputs: str) -> dict[str, Any]:
        """From one file to another."""
        try:
            value_file.save(outputs, binding.outputs(self.session, value_file.load(feed)))
        except Exception as error:
            raise ValueError(f"{STORED_FAULT} ONNX Runtime said: {error}") from error
        return {}

    def load(self, job: dict[str, Any]) -> dict[str, Any]:
        if job["cpus"] and sys.platform == "linux":
            os.sched_setaffinity(0, job["cpus"][:1])
        binding.refuse_capture_of_several_calls(job)
        provider = providers.find(job)
        self._runtime = ort.__version__ + provider.version
        user_options.library_files(job)  # importing a module is no part of loading the model
        start = time.perf_counter()
        self.session = _open(job, provider)
        job = job | {"sessions": self._stages(job, provider)}
        load_time = time.perf_counter() - start
        nodes = inspection.placement(self.session)
        if job["must_be_used"] and nodes and all(n["provider"] != job["provider"] for n in nodes):
            raise ValueError(UNUSED_PROVIDER.format(job["provider"]))
        self.queue = RunQueue()
        return self._first_call(job) | {
            "load_time": load_time,
            "runtime": self._runtime,
            "gpus": provider.gpus or cuda.gpus(),
        }

    def _first_call(self, job: dict[str, Any]) -> dict[str, Any]:
        module = importlib.import_module(f".{job['scenario']}", scenarios.__name__)
        self.scenario = module.prepare(self.session, job)
        fed = shapes_of(self.scenario.feed)
        try:
            self.phases = self.scenario.bind()
            gc.disable()
            first_run = sum(own[0][1] for own in self.time(1)["phases"].values())
        except Exception as error:
            keys = "`inputs`, `rows` or `dims`" if job["feed"] else "`dims`, `shapes` or `ranges`"
            keys = "`generate`, or generate = false, or `dims`," if "generate" in job else keys
            raise ValueError(
                f"The model failed on inputs of the shapes {fed}. Set {keys} to what it expects. "
                f"ONNX Runtime said: {error}"
            ) from error
        if job["callers"] > 1:
            own = [module.prepare(self.session, job) for _ in range(job["callers"])]
            self._callers = Callers(own, job["caller_cpus"])
        return {
            "callers": job["callers"],
            "first_run": first_run,
            "shapes": fed,
            # An input of unknown rank declares no axes.
            "axes": {
                item.name: item.shape or [None] * len(fed[item.name])
                for item in (
                    *self.session.get_inputs(),
                    *self.session.get_overridable_initializers(),
                )
                if item.name in fed
            },
            "tokens": self.scenario.tokens,
            "mean_batch": self.scenario.mean_batch,
            "calls": self.scenario.calls,
            "providers": self.session.get_providers(),
        }

    def time(self, calls: int, repeats: int = 1) -> dict[str, Any]:
        """Callers never repeat a call within a sample, as each has to be timed."""
        return self._callers.time(calls) if self._callers else super().time(calls, repeats)

    def rewind(self) -> dict[str, Any]:
        (self._callers or self.scenario).rewind()
        return {}

    def guess_shapes(self, job: dict[str, Any]) -> dict[str, Any]:
        """After a load that failed: sizes for the open axes on which the model does run."""
        inputs = self.session.get_inputs() if hasattr(self, "scenario") else []
        tried = [shapes_of(self.scenario.feed)] if inputs else []
        for hints in shapes.other_guesses({i.name: i.shape for i in inputs}) if inputs else ():
            with contextlib.suppress(Exception):  # the runtime's errors share no narrower class
                feed = feed_for(self.session, job | {"hints": hints})
                if shapes_of(feed) not in tried:
                    tried.append(shapes_of(feed))
                    binding.outputs(self.session, feed)
                    return {"shapes": shapes_of(feed)}
        return {"shapes": {}}

    def inspect(self, **request: Any) -> dict[str, Any]:
        if "exchange" in request and (calls := self.scenario.checked()):
            return inspection.inspect_all(calls, **request) | {"runtime": self._runtime}
        found = inspection.inspect(self.session, self.scenario.feed, **request)
        return found | {"runtime": self._runtime}

    def _stages(self, job: dict[str, Any], provider: providers.Provider) -> dict[str, Any]:
        """Of a pipeline. Only the one that has no path, which is `model`, may be profiled."""
        plain, sessions = {key: job[key] for key in job.keys() - {"profile"}}, {"": self.session}
        for path in filter(None, dict.fromkeys(job["stages"].values())):
            sessions[path] = _open(plain | {"model": path}, provider)
        return {stage: sessions[path] for stage, path in job["stages"].items()}


def _open(job: dict[str, Any], provider: providers.Provider) -> Any:
    ort.set_seed(job["seed"])
    options = ort.SessionOptions()
    options.log_severity_level = FATAL_ONLY  # its errors are raised too, and some are expected
    options.intra_op_num_threads = job["threads"]
    options.graph_optimization_level = OPTIMIZATION[job["optimization"]]
    if job["cpus"][1:]:
        # A CPU for each thread, or two wake on one and stall for a tick. Numbered from 1.
        pool = ";".join(str(cpu + 1) for cpu in job["cpus"][1:])
        options.add_session_config_entry("session.intra_op_thread_affinities", pool)
    user_options.apply(options, job)
    inspection.configure(options, job)
    try:
        built_in = provider.attach(options)
        session = ort.InferenceSession(job["model"], options, built_in, enable_fallback=False)
    except Exception as error:
        advice = providers.advice(error, provider.name) or user_options.advice(error, job)
        raise ValueError(
            f"The model could not be loaded. {advice} ONNX Runtime said: {error}"
        ) from error
    session.disable_fallback()
    if job["provider"] not in session.get_providers():
        raise ValueError(
            f"{job['provider']} was asked for, but the session runs on "
            f"{', '.join(session.get_providers())}. The log names the library or driver it lacks. "
            f"{providers.remedy(provider.name)}."
        )
    return session
