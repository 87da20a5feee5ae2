"""Which onnxruntime-web a side gets, and which settings are refused. No browser is started."""

import json

import pytest
from support import models
from support.project import Project, entry

from bot.workloads.browser import workload

PLACE = "node_modules/onnxruntime-web"
MANIFEST = '{"dependencies": {"onnxruntime-web": "^1.22.0"}}'


@pytest.fixture(autouse=True)
def any_program(monkeypatch):
    monkeypatch.setattr(workload, "PROGRAMS", ["false"])
    monkeypatch.setattr(Project, "execute", Project.execute_here)


def package(folder, version="1.22.0", code=""):
    about = json.dumps({"version": version})
    return {f"{folder}/package.json": about, f"{folder}/dist/ort.wasm.min.mjs": code}


def note(project, files=(), **keys):
    config = entry("m", model="m.onnx", providers="web-wasm", **keys)
    project.commit({"laggard.toml": config, "m.onnx": models.dense(), **dict(files)})
    result = project.laggard("run")
    assert (result.code, result.finding()["verdict"]) == (3, "failed")
    return result.finding()["note"]


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"generate": True}, "`generate`"),
        ({"stream": {"state": {"x0": "x4"}}}, "`stream`"),
        ({"dims": {"batch": {"between": [1, 4]}}}, "`between` in `dims`"),
        ({"libraries": "ops", "device": 1}, "`libraries` or `device`"),
        ({"session_options": {"enable_mem_pattern": False}}, "`session_options`"),
        ({"quality": "score.py:score"}, "`quality`"),
        ({"provider_options": {"web-wasm": {"simd": False}}}, "`provider_options.web-wasm.simd`"),
    ],
)
def test_a_setting_that_a_browser_cannot_have_is_named(project, keys, named):
    assert named in note(project, **keys)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"web/package.json": MANIFEST}, "web/package.json asks for onnxruntime-web"),
        ({"package-lock.json": '{"onnxruntime-web": '}, "package-lock.json is damaged"),
        (package(PLACE, "1.17.3"), "Upgrade it to 1.22"),
        (package(PLACE), "false ended early"),
        (package(PLACE) | package(f"web/{PLACE}") | {"web/package.json": MANIFEST}, "Choose one"),
    ],
)
def test_the_pinned_package_never_stands_in_for_the_projects_own(project, files, said):
    assert said in note(project, files, setup="true")


def test_a_missing_browser_says_how_to_install_one(project, monkeypatch):
    monkeypatch.setattr(workload, "PROGRAMS", ["no-such-browser"])
    assert "apt-get install chromium" in note(project)


def test_the_same_model_is_measured_only_if_the_chosen_package_differs(project):
    chosen = {"web-wasm": {"package": "vendored"}}
    config = entry("m", model="m.onnx", providers="web-wasm", setup="true", provider_options=chosen)
    files = {"laggard.toml": config, "m.onnx": models.dense()}
    project.commit(files | package(PLACE) | package("vendored"))
    project.write(package(PLACE, code="other"))
    assert project.laggard("compare").verdicts() == {"m": "unchanged"}
    project.write(package("vendored", code="other"))
    assert "false ended early" in project.laggard("compare").finding()["note"]
