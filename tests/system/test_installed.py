import json
import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from onnx import numpy_helper
from support import models
from support.project import CONFIG, LAGGARD, ROOT

pytestmark = pytest.mark.system


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_minilm_in_a_repository_with_its_own_bot_package(project, tmp_path, monkeypatch, source):
    if source == "wheel":
        build = [sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT]
        subprocess.run(build, check=True)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    else:
        requirement = f"git+file://{ROOT}"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", requirement], check=True)
    for name in ("model", "model_quantized"):
        file = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx")
        shutil.copy(file, project.path / f"{name}.onnx")
    project.write({"bot/__init__.py": "raise SystemExit('the wrong bot')"})
    monkeypatch.setenv("PYTHONPATH", ".")

    def compare(base, head):
        program = tmp_path / "venv/bin/laggard"
        result = project.laggard("compare", f"{base}.onnx", f"{head}.onnx", program=program)
        return result.code, result.finding(head)["verdict"], result.finding(head)["confirmed"]

    assert compare("model", "model_quantized") == (0, "faster", True)
    assert compare("model_quantized", "model") == (1, "slower", True)


OWN_RUNTIME = f"""{CONFIG}python = ".venv/bin/python"
setup = "{sys.executable} -m venv .venv && .venv/bin/pip install -q -r requirements.txt"
"""


def test_a_new_model_and_a_new_runtime_are_told_apart(project):
    files = {"laggard.toml": OWN_RUNTIME, "m.onnx": models.dense()}
    project.commit({"requirements.txt": "onnxruntime==1.24.1", **files})
    project.commit({"requirements.txt": "onnxruntime==1.32.0", "m.onnx": models.slow()})
    result = project.laggard("compare", "HEAD~1", "HEAD")
    finding = result.finding()
    assert (result.code, finding["split"]["runtimes"]) == (1, ["1.24.1", "1.32.0"])
    assert finding["split"]["model"] > 1 > finding["split"]["runtime"]
    assert finding["cause"]["op_type"] == "Softplus"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="OpenVINO has no wheel for it")
def test_a_node_that_a_real_provider_leaves_to_the_cpu(project, tmp_path):
    """That build has none for Laggard's own Python, and tells placement only to its profiler."""
    subprocess.run(["python3.9", "-m", "venv", tmp_path / "venv"], check=True)
    install = [tmp_path / "venv/bin/pip", "install", "-q", "onnxruntime-openvino==1.19.0"]
    subprocess.run(install, check=True)
    config = CONFIG.replace("40%", "9000%") + f'python = "{tmp_path}/venv/bin/python"\n'
    project.commit({"laggard.toml": config + 'providers = "openvino"', "m.onnx": models.dense()})
    head = models.dense()
    head.graph.node[3].op_type, head.graph.node[3].domain = "Inverse", "com.microsoft"
    head.opset_import.add(domain="com.microsoft", version=1)
    project.write({"m.onnx": head})
    result = project.laggard("compare")
    assert (result.code, result.finding()["verdict"]) == (0, "unchanged")
    assert "Now on the CPU instead of OpenVINO: 1 Inverse node (activation1)." in result.output


def test_the_actions_own_environment_replays_protobuf_files(project, tmp_path):
    subprocess.run(
        [sys.executable, ROOT / ".github/scripts/install.py", tmp_path / "own"], check=True
    )
    model = models.dense()
    shape = [axis.dim_value or 1 for axis in model.graph.input[0].type.tensor_type.shape.dim]
    stored = numpy_helper.from_array(np.ones(shape, "f")).SerializeToString()
    project.write(
        {"laggard.toml": f'{CONFIG}inputs = "data"', "data/input_0.pb": stored, "m.onnx": model}
    )
    run = [
        tmp_path / "own/bin/python",
        "-I",
        "-c",
        "from bot.commands.main import main; main()",
        "run",
    ]
    assert subprocess.run(run, cwd=project.path).returncode == 0


def test_the_projects_own_config_runs(tmp_path):
    report = tmp_path / "report.json"
    command = [LAGGARD, "run", "--config", "config/laggard.toml", "--json", report]
    assert subprocess.run(command, cwd=ROOT).returncode == 0
    measured = {m["benchmark"] for m in json.loads(report.read_text())["measurements"]}
    assert measured == {"tiny", "attention"}
