"""Providers on real devices. Without a GPU, WebGPU runs on a software adapter."""

import device_work
import pytest
from device_work import ALLOW_SOFTWARE, HAS_NVIDIA
from support import models
from support.devices import each, first_run, needs, nvidia_only
from support.project import CONFIG

from bot.host import gpu

pytestmark = pytest.mark.device
WIDE = 'threshold = "40%"\nthresholds = { load_time = "off", first_run = "off" }\n'
CAPTURE = {
    "webgpu": "provider_options.webgpu.enableGraphCapture = 1",
    "cuda": "provider_options.cuda.enable_cuda_graph = 1",
    "tensorrt": "provider_options.tensorrt.trt_cuda_graph_enable = true",
}
software_only = pytest.mark.skipif(HAS_NVIDIA, reason="the adapter here is a real GPU")


@each("webgpu", "openvino", "cuda", "tensorrt")
def test_more_work_is_confirmed_and_its_outputs_are_compared(project, kind):
    project.commit(device_work.files(kind, 4, settings=WIDE))
    project.write(device_work.files(kind, 24, settings=WIDE))
    result = project.laggard("compare")
    finding = result.finding()
    assert (result.code, finding["verdict"], finding["confirmed"]) == (1, "slower", True)
    assert [output["name"] for output in finding["outputs"]] == ["y"]
    assert "launch times" in result.output or kind == "openvino" or finding["operators"]


@each("webgpu", "cuda", "tensorrt")
@pytest.mark.parametrize("captures", [False, True])
def test_bound_calls_wait_for_the_device(project, kind, captures):
    """Launches alone would take a small part of the time of a call that reads its result back."""
    times = []
    for settings in ("io_binding = false", CAPTURE[kind] if captures else "io_binding = true"):
        project.commit(device_work.files(kind, 48, settings=settings))
        times.append(project.laggard("run").values()["latency"])
    assert times[1] > times[0] / 4


@each("webgpu", "cuda", "tensorrt")
def test_outputs_are_checked_under_a_captured_graph(project, kind):
    settings = f"{WIDE}tolerance = 1e-3\n{CAPTURE[kind]}"
    project.commit(device_work.files(kind, 2, settings=settings))
    project.write(device_work.files(kind, 2, seed=1, settings=settings))
    finding = project.laggard("compare").finding(metric="outputs")
    assert finding["verdict"] == "failed" and "Not checked" not in finding["note"]


@each("webgpu", "cuda")
def test_a_node_that_the_provider_lacks_is_reported(project, kind):
    head = models.dense(activation="Hardmax")
    project.commit({"laggard.toml": f'{CONFIG}providers = "{kind}"', "m.onnx": models.dense()})
    project.write({"m.onnx": head})
    (move,) = project.laggard("compare").finding()["moved"]
    assert (move["op_type"], move["nodes"], move["to"]) == (head.graph.node[1].op_type, 4, "CPU")


@each("webgpu", "cuda")
def test_a_stream_keeps_its_state_on_the_device(project, kind):
    settings = f'providers = "{kind}"\nio_binding = true\nstream = {{ state.x0 = "x4", steps = 8 }}'
    project.commit({"laggard.toml": CONFIG + settings, "m.onnx": models.dense()})
    result = project.laggard("run")
    assert result.code == 0 and result.values()["latency"] > 0


@each("webgpu", "openvino")
def test_a_device_that_is_not_there_is_refused_with_those_that_are(project, kind):
    project.commit(device_work.files(kind, 1, settings="device = 63"))
    result = project.laggard("run")
    assert result.code and "has no device 63. Set `device` to 0 for " in result.output


@needs("webgpu")
@software_only
def test_software_is_timed_only_when_asked_for_and_is_named(project, monkeypatch):
    project.commit(device_work.files("webgpu", 1))
    result = project.laggard("run")
    (described,) = result.data["machine"]["gpus"]
    assert "(software)" in described and first_run(result)["gpus"] == [described]
    monkeypatch.delenv(ALLOW_SOFTWARE)
    result = project.laggard("run")
    assert result.code and "which is software and no GPU" in result.output


@nvidia_only
@each("webgpu", "cuda")
def test_the_gpu_and_its_memory_are_reported(project, kind):
    project.commit(device_work.files(kind, 2))
    result = project.laggard("run")
    (described,) = result.data["machine"]["gpus"]
    assert "(GPU " in described and "(GPU " not in gpu.kind(described)
    assert result.values()["gpu_memory"] > 3 * 4 * device_work.size_for(kind) ** 2
