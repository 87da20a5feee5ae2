"""Other people's tools and data, through the installed command."""

import shutil
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
from support.project import entry

pytestmark = pytest.mark.system

TRAINING = """
import numpy as np
from sklearn.datasets import load_digits
from sklearn.tree import DecisionTreeClassifier

X, y = load_digits(return_X_y=True)
tree = DecisionTreeClassifier(max_depth=6, random_state=0).fit(X, y)

def prepare():
    return tree.predict_proba

if __name__ == "__main__":
    from skl2onnx import to_onnx

    export = to_onnx(tree, X[:1].astype("f"), target_opset={"": 17, "ai.onnx.ml": 3})
    open("tree.onnx", "wb").write(export.SerializeToString())
    np.savez("digits.npz", X=X, output_0=tree.predict(X), output_1=tree.predict_proba(X))
"""
SUITE = """
import work

def test_work(benchmark):
    benchmark.pedantic(work.run, rounds=3)
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    home = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    install = [sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "-q"]
    subprocess.run([*install, "onnxruntime==1.24.1", "skl2onnx", "pytest-benchmark"], check=True)
    return str(home / "bin/python")


def test_a_scikit_learn_export_across_sizes_and_two_runtimes(project, python):
    keys = {"inputs": "digits.npz", "rows": [1, 10_000], "budget": "1 ms", "python": python}
    keys |= {"runtimes": {"old": python, "new": sys.executable}, "reference": "train.py:prepare"}
    config = entry("tree", model="tree.onnx", setup=f"{python} train.py", **keys)
    project.commit({"laggard.toml": config, "train.py": TRAINING})
    result = project.laggard("run")
    evidence = result.data["evidence"]
    assert (result.code, result.output.count("×)")) == (0, 4)
    assert len({case["alone"][0]["runtime"] for case in evidence}) == 2
    assert [case["reference"][0]["shapes"]["X"][0] for case in evidence] == [1, 10_000] * 2


def test_onnxs_own_backend_cases_as_a_folder(project):
    folder = Path(onnx.__file__).parent / "backend/test/data/simple"
    project.write({"laggard.toml": entry("onnx", model=str(folder), budget="1 ms")})
    result = project.laggard("run")
    measured = {case["benchmark"] for case in result.data["evidence"]}
    assert measured | result.verdicts().keys() == {f"onnx[{c.name}]" for c in folder.iterdir()}
    assert {"onnx[test_sequence_model1]", "onnx[test_sign_model]"} < measured
    # The runtime has no gradient operators.
    assert "could not be loaded" in result.finding("onnx[test_gradient_of_add]")["note"]


def confirm(project, name, config, files):
    project.commit({"laggard.toml": config, **{k: v.format(0.002) for k, v in files.items()}})
    project.write({key: text.format(0.1) for key, text in files.items()})
    result = project.laggard("compare")
    assert (result.code, result.finding(name)["confirmed"]) == (1, True)
    assert result.finding(name)["head"] >= 0.1


def test_a_slowdown_in_a_pytest_benchmark_suite(project, python):
    command = "python -m pytest -q --benchmark-json=out.json"
    keys = {"format": "pytest-benchmark", "results": "out.json", "python": python}
    files = {"test_it.py": SUITE, "src/work.py": "import time\ndef run():\n    time.sleep({})"}
    confirm(project, "suite[test_it.py::test_work]", entry("suite", command=command, **keys), files)


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is not installed")
def test_a_slowdown_under_hyperfine(project):
    command = "hyperfine -N --runs 2 --export-json out.json 'sh job.sh'"
    config = entry("jobs", command=command, format="hyperfine", results="out.json")
    confirm(project, "jobs[sh job.sh]", config, {"job.sh": "sleep {}"})
