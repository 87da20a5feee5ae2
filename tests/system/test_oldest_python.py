"""The worker on the oldest Python that a user's `python` may be."""

import shutil
import subprocess

import numpy as np
import pytest
from support import models
from support.project import entry, npz

OLDEST = shutil.which("python3.9")
pytestmark = [pytest.mark.system, pytest.mark.skipif(not OLDEST, reason="there is no python3.9")]


def test_models_stored_cases_and_functions_run_on_it(project, tmp_path):
    subprocess.run([OLDEST, "-m", "venv", tmp_path / "venv"], check=True)
    python = str(tmp_path / "venv/bin/python")
    install = [python, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
    subprocess.run([*install, "onnxruntime", "numpy"], check=True)
    stored = {"python": python, "inputs": "in.npz", "rows": 2, "budget": "1 ms"}
    config = entry("m", model="m.onnx", python=python)
    config += entry("stored", model="same.onnx", reference="f.py:prepare", **stored)
    x = np.ones((1, 3), "f")
    files = {"in.npz": npz(x=x, expected=x), "f.py": "def prepare():\n    return len"}
    files["same.onnx"] = models.identity(models.tensor("x", ["rows", 3]))
    project.commit(files | {"laggard.toml": config, "m.onnx": models.dense()})
    project.write({"m.onnx": models.slow()})
    assert project.laggard("compare", "--only", "m").finding()["operators"]
    result = project.laggard("run", "--only", "stored")
    assert (result.code, len(result.data["evidence"][0]["reference"])) == (0, 1)
