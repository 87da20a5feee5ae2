"""Functions whose libraries return before their work is done. JAX does so on the CPU too."""

import json

import device_work
import pytest
from device_work import HAS_NVIDIA
from support.devices import each, needs

pytestmark = pytest.mark.device
TIMES_ITSELF = """
import json, time
plain = prepare

def prepare():
    call, times = plain(), []
    for _ in range(5):
        start = time.perf_counter()
        {read_back}
        times.append(time.perf_counter() - start)
    with open({file!r}, "w") as file:
        json.dump(min(times), file)
    return lambda: call() is None
"""


@each("torch", "jax", "cupy")
def test_a_sample_lasts_until_the_work_is_done(project, tmp_path, kind):
    """The result is dropped, so that waiting for what is returned would not do."""
    files, file = device_work.files(kind, 16), tmp_path / "own.json"
    code = files["work.py"].decode().replace("@ weights\n", "@ weights\n        return product\n")
    read_back = "call().block_until_ready()" if kind == "jax" else "float(call()[0, 0])"
    project.commit(
        files | {"work.py": code + TIMES_ITSELF.format(read_back=read_back, file=str(file))}
    )
    result = project.laggard("run")
    values = result.values()
    assert values["min"] > json.loads(file.read_text()) / 4
    assert len(result.data["machine"]["gpus"]) == HAS_NVIDIA
    assert not HAS_NVIDIA or 3 * 4 * device_work.size_for(kind) ** 2 < values["gpu_memory"] < 4e9


@each("torch", "jax")
def test_the_line_that_queued_more_work_is_the_cause(project, kind):
    files = device_work.files(kind, 8, settings='threshold = "40%"\nbudget = "20 s"')
    project.commit(files)
    extra = (
        "        for _ in range(24):\n            product = weights @ product\n\n    return call"
    )
    project.write({"work.py": files["work.py"].decode().replace("\n    return call", extra)})
    result = project.laggard("compare")
    assert (result.code, result.finding()["verdict"]) == (1, "slower")
    assert not HAS_NVIDIA or "work.py:12" in result.output


@needs("torch")
def test_work_that_fails_on_the_gpu_fails_the_case(project):
    files = device_work.files("torch", 1)
    outside = "weights[torch.full((1,), 10**6, device='cuda')]"
    project.commit(
        files | {"work.py": files["work.py"].decode().replace("product @ weights", outside)}
    )
    result = project.laggard("run")
    assert result.finding()["verdict"] == "failed" and "CUDA_ERROR_ASSERT" in result.output
