"""Models under the real onnxruntime-web, in the real Chromium."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import onnx
import psutil
import pytest
from onnx import TensorProto, helper
from support import models
from support.project import LAGGARD, entry, npz

from bot.workloads.browser.npm import PINNED, Release

pytestmark = pytest.mark.system
SOFTWARE = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"
OLDER = Release(
    "1.22.0",
    "sha512-Ud/+EBo6mhuaQWt/OjaOk0iNWjXqJoeeMFr6xQEERZdIZH2OWpGzuujz7lfuOBjUa6TEE/sc4nb7Da5dNL34fg==",
)
# A browser's compiler works beside the first calls, which a mean of so few would show.
QUICK = {"budget": "1 ms", "thresholds": {"mean": "off", "first_run": "off", "load_time": "off"}}


def web(name="m", providers="web-wasm", **keys):
    return entry(name, **{"model": "m.onnx", "providers": providers} | QUICK | keys)


def lock(release):
    return json.dumps({"packages": {"node_modules/onnxruntime-web": release._asdict()}})


def browsers():
    """The living processes that work in this test's temporary folder."""
    found = psutil.process_iter(["cmdline", "cwd"])
    return [p for p in found if (p.info["cwd"] or "").startswith(os.environ["TMPDIR"])]


def assert_nothing_is_left():
    deadline = time.monotonic() + 20
    while browsers() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not browsers()
    assert not list(Path(os.environ["TMPDIR"]).glob("laggard-*"))


def test_a_slower_model_is_confirmed_and_explained(project):
    project.commit({"laggard.toml": web(), "m.onnx": models.dense()})
    project.write({"m.onnx": models.slow()})
    result = project.laggard("compare")
    finding, run = result.finding(), result.data["evidence"][0]["rerun"][0]["head"]
    assert (result.code, finding["verdict"]) == (1, "slower")
    assert "Softplus" in finding["why"]
    assert finding["outputs"][0]["distance"] > 0
    assert run["runtime"].startswith(f"web {PINNED.version} in Chromium ")
    assert run["providers"] == ["web-wasm"]
    assert run["load_time"] > 0 < run["first_run"]
    assert_nothing_is_left()


def test_stored_inputs_of_each_type_meet_external_weights_on_two_threads(project):
    stored = {
        "half": np.array([1.5, -2], np.float16),
        "long": np.array([2**40, -1]),
        "flag": np.array([True, False]),
        "text": np.array(["é", "b"]),
    }
    kinds = TensorProto.FLOAT16, TensorProto.INT64, TensorProto.BOOL, TensorProto.STRING
    model = models.identity(*map(models.tensor, stored, [["n"]] * 4, kinds))
    weights = np.arange(2_000_000, dtype="f")
    model.graph.initializer.append(models.constant("w", weights))
    model.graph.input.append(models.tensor("at", [None], TensorProto.INT64))
    model.graph.node.append(helper.make_node("Gather", ["w", "at"], ["taken"]))
    model.graph.output.append(models.tensor("taken", [None]))
    onnx.save(model, project.path / "m.onnx", save_as_external_data=True, location="w.bin")
    expected = {f"{name}_out": value for name, value in stored.items()} | {"at": np.array([7])}
    config = web(inputs="right.npz", threads=2) + web("wrong", inputs="wrong.npz")
    files = {"right.npz": npz(**stored, **expected, taken=weights[[7]])}
    files["wrong.npz"] = npz(**stored, **expected, taken=weights[[8]])
    project.commit(files | {"laggard.toml": config})
    result = project.laggard("run")
    assert weights.nbytes < result.values()["peak_memory"] < 5 * weights.nbytes
    assert "The output 'taken' is not the one in wrong.npz" in result.finding("wrong")["note"]


def test_each_side_runs_on_the_release_that_it_locks(project):
    files = {"laggard.toml": web(thresholds={"peak_memory": "off"}), "m.onnx": models.dense()}
    project.commit(files | {"web/package-lock.json": lock(OLDER)})
    project.write({"web/package-lock.json": lock(PINNED)})
    pair = project.laggard("compare").data["evidence"][0]["screening"][0]
    versions = [pair[side]["runtime"].split()[1] for side in ("base", "head")]
    assert versions == [OLDER.version, PINNED.version]
    project.write({"web/package-lock.json": lock(OLDER._replace(integrity=PINNED.integrity))})
    assert "expected integrity hash" in project.laggard("compare").finding()["note"]


def test_webgpu_needs_an_adapter_that_was_asked_for_and_that_does_the_work(project, monkeypatch):
    monkeypatch.setenv("VK_ICD_FILENAMES", os.devnull)  # hides any GPU
    text = models.identity(models.tensor("x", [2], TensorProto.STRING))
    config = web(providers="web-webgpu") + web("text", "web-webgpu", model="text.onnx")
    project.commit({"laggard.toml": config, "m.onnx": models.dense(layers=1), "text.onnx": text})
    monkeypatch.delenv(SOFTWARE, raising=False)
    assert SOFTWARE in project.laggard("run", "--only", "m").finding()["note"]
    monkeypatch.setenv(SOFTWARE, "1")
    result = project.laggard("run")
    assert "(software)" in result.data["machine"]["gpus"][0]
    assert "took none of the model's nodes" in result.finding("text")["note"]


def test_the_runtimes_error_is_passed_on(project):
    project.commit({"laggard.toml": web(), "m.onnx": models.needs_twelve_columns()})
    assert "MatMul dimension mismatch" in project.laggard("run").finding()["note"]


@pytest.mark.parametrize("end", ["timeout", signal.SIGINT])
def test_a_browser_that_hangs_is_ended(project, end):
    config = web(timeout="5 s" if end == "timeout" else "100 s")
    project.commit({"laggard.toml": config, "m.onnx": models.endless()})
    with subprocess.Popen([LAGGARD, "run"], cwd=project.path, stdout=subprocess.PIPE) as process:
        while not any("--type=renderer" in " ".join(p.info["cmdline"] or ()) for p in browsers()):
            assert process.poll() is None
            time.sleep(0.05)
        if end != "timeout":
            process.send_signal(end)
        output = process.communicate(timeout=60)[0]
    assert (b"timed out" in output, process.returncode) in [(True, 3), (False, 130)]
    assert_nothing_is_left()
