"""The manual's shell examples, run as they are written."""

import json
import os
import re
import shutil
import subprocess

import onnxruntime
import pytest
from support import models
from support.project import LAGGARD, ROOT

pytestmark = pytest.mark.system


def blocks(page):
    found = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [block for block in found if not block.startswith("make ")]  # CI itself runs those


def write_profiles(project):
    options = onnxruntime.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(project.path / "trace")
    session = onnxruntime.InferenceSession(models.dense().SerializeToString(), options)
    for _ in range(20):
        session.run(None, {"x0": [[[1.0] * models.WIDTH] * models.WIDTH]})
    trace = session.end_profiling()
    for name in ("profile.json", "old-run.log", "new-run.log"):
        shutil.copy(trace, project.path / name)


def publish_data_js(project, commit):
    bench = {"name": "old", "value": 2, "unit": "ms"}
    run = {"commit": {"id": commit}, "date": 1, "tool": "customSmallerIsBetter", "benches": [bench]}
    project.git("checkout", "-b", "gh-pages")
    data = "window.BENCHMARK_DATA = " + json.dumps({"entries": {"Benchmark": [run]}})
    project.commit({"dev/bench/data.js": data})
    project.git("push", "origin", "main", "gh-pages")
    project.git("checkout", "main")


def test_every_example_works(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{LAGGARD.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("GITHUB_EVENT_PATH", raising=False)
    commit = project.commit({"model.onnx": models.dense()})
    project.add_remote(tmp_path / "remote.git")
    publish_data_js(project, commit)
    write_profiles(project)

    def run(page):
        for block in blocks(page):
            command = ["bash", "-eo", "pipefail", "-c", block]
            done = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
            assert done.returncode == 0, (page.name, block, done.stdout, done.stderr)

    run(ROOT / "README.md")
    project.commit()
    assert project.laggard("record").code == 0
    for page in sorted(ROOT.glob("docs/*.md")):
        run(page)
    assert (project.path / "site/index.html").exists()
