import json
import shutil
import subprocess
import sys

import pytest
from huggingface_hub import hf_hub_download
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


def test_setup_gives_each_side_its_own_runtime(project):
    setup = f"{sys.executable} -m venv .venv && .venv/bin/pip install -q -r requirements.txt"
    config = CONFIG.replace("40%", "900%") + f'setup = "{setup}"\npython = ".venv/bin/python"'
    files = {"laggard.toml": config, "m.onnx": models.dense()}
    project.commit({"requirements.txt": "onnxruntime==1.24.1", **files})
    project.commit({"requirements.txt": "onnxruntime==1.32.0"})
    result = project.laggard("compare", "HEAD~1", "HEAD")
    pair = result.data["evidence"][0]["screening"][0]
    assert (result.code, pair["base"]["runtime"], pair["head"]["runtime"]) == (
        0,
        "1.24.1",
        "1.32.0",
    )


def test_the_projects_own_config_runs(tmp_path):
    report = tmp_path / "report.json"
    command = [LAGGARD, "run", "--config", "config/laggard.toml", "--json", report]
    assert subprocess.run(command, cwd=ROOT).returncode == 0
    measured = {m["benchmark"] for m in json.loads(report.read_text())["measurements"]}
    assert measured == {"tiny", "attention"}
