"""Session options and libraries of custom operators."""

import shutil
import subprocess
import sys

import onnxruntime
import pytest
from onnx import helper
from support import models
from support.project import entry

from bot import config
from bot.compare.entry_points import planner
from bot.compare.workspace import Workspace
from bot.config import serving, session_options
from bot.errors import UsageError
from bot.process.scratch_and_launchers import Resources

M = entry("m", model="m.onnx")
FILES = entry("m", model="m.onnx", session_options="s.toml", libraries=["ops/a.so"])
NOTING = """#include <stdio.h>
void *RegisterCustomOps(void *options, void *api) { puts("registered"); fflush(stdout); return 0; }
"""


def options(text, defaults=""):
    parsed = config.parse(f"[defaults]\n{defaults}\n{M}{text}", "laggard.toml")
    return parsed.settled()["m"].session_options


@pytest.fixture
def plan(project, tmp_path):
    def plan(before, after):
        files = {"laggard.toml": FILES, "m.onnx": models.dense(), "s.toml": ""}
        files |= {"ops/a.so": "a", "ops/b.so.1": "b"}
        commits = project.commit(files | before), project.commit(after)
        workspace = Workspace(Resources(tmp_path / "scratch", None, lambda *_: None), project.path)
        made = planner(workspace, *map(workspace.commit, commits), workspace.cases)
        return made.plan(workspace.cases)

    return plan


def test_entries_may_be_written_as_toml_tempts_to():
    written = 'session_options = { session.a.b = false, "ep.c" = 2, execution_mode = "parallel" }'
    assert options(written) == {"session.a.b": "0", "ep.c": "2", "execution_mode": "ORT_PARALLEL"}
    assert options('session_options = "s.json"', 'session_options.logid = "a"') == "s.json"


def test_every_attribute_of_the_runtime_is_known():
    attributes = vars(onnxruntime.SessionOptions).items()
    known = {*session_options.TYPES, *session_options.ENUMS, *session_options.WRITING}
    assert {name for name, each in attributes if isinstance(each, property)} == known


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("session_options.enable_mem_patern = true", "did you mean 'enable_mem_pattern'"),
        ('session_options.enable_mem_pattern = "no"', "enable_mem_pattern: write true or false"),
        ("session_options.execution_mode = 7", "choose from ORT_SEQUENTIAL"),
        ("session_options.enable_profiling = true", "remove it"),
        ("threads = 1\nsession_options.intra_op_num_threads = 2", "`threads` does; remove one"),
        ('session_options = "../s.toml"', "inside the repository"),
        ('libraries = "onnxruntime-extensions"', 'such as "onnxruntime_extensions"'),
    ],
)
def test_a_mistake_names_the_key_and_the_remedy(text, advice):
    with pytest.raises(UsageError, match=advice):
        options(text)


@pytest.mark.parametrize(
    ("after", "edit"),
    [
        ({"s.toml": 'logid = "a"'}, '`session_options.logid` changed from unset to "a"'),
        ({"s.toml": "intra_op_num_threads = 2"}, "`threads` changed from 1 to 2"),
        ({"ops/a.so": "new"}, "the library `ops/a.so` changed"),
        ({"ops/b.so.1": "new"}, "the library `ops/b.so.1` changed"),
    ],
)
def test_a_change_of_only_a_file_is_measured_and_named(plan, monkeypatch, after, edit):
    monkeypatch.setattr("bot.workloads.onnx.sameness.LARGE", 0)
    monkeypatch.setattr("bot.workloads.onnx.model.Model.try_once", lambda *_: None)
    inner = {"laggard.toml": FILES.replace("m.onnx", "in/m.onnx"), "in/m.onnx": models.dense()}
    (sides,) = plan(inner, after).paired
    assert serving.edits(sides.base.case, sides.head.case) == [edit]


def test_a_comment_in_the_file_is_no_change(plan):
    assert not plan({}, {"s.toml": "# none yet"}).paired


def test_a_module_of_the_repository_is_each_sides_own(plan):
    (sides,) = plan({"laggard.toml": M + 'libraries = "own"', "src/own.py": ""}, {}).paired
    assert sides.base.case.libraries.folders != sides.head.case.libraries.folders


def test_a_mistake_in_the_heads_file_fails(plan):
    (finding,) = plan({}, {"s.toml": "log_id = 1"}).findings
    assert finding.note.startswith("On head: Correct s.toml, the file of `session_options`: log_id")


def test_a_change_may_repair_the_bases_file(plan):
    (sides,) = plan({"s.toml": "["}, {"s.toml": 'logid = "a"', "m.onnx": models.slow()}).paired
    assert sides.base.case.benchmark.session_options == {"logid": "a"}


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_runtime_gets_them_and_a_lack_is_explained(project):
    custom = models.dense()
    custom.graph.node[1].domain = "ai.onnx.contrib"
    custom.opset_import.append(helper.make_opsetid("ai.onnx.contrib", 1))
    once = {"model": "m.onnx", "budget": "1 ms"}
    entries = [
        entry("custom", model="custom.onnx"),
        entry("module", **once, libraries="absent", python=sys.executable),
        entry("file", **once, libraries="a.so", session_options={"execution_mode": "parallel"}),
        entry("entry", **once, session_options={"session.load_model_format": "ORT"}),
    ]
    files = {"m.onnx": models.dense(), "custom.onnx": custom, "a.c": NOTING}
    project.write(files | {"laggard.toml": "".join(entries)})
    subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so"], cwd=project.path, check=True)
    result = project.laggard("run")
    assert "name its library in `libraries`" in result.finding("custom")["note"]
    assert "cannot import absent, which `libraries` names" in result.finding("module")["note"]
    assert "Check `session_options`" in result.finding("entry")["note"]
    assert result.values("file") and "registered\n" in result.output
