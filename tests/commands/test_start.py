import json
import re
import runpy
import subprocess
import sys

import jsonschema
import pytest
import tomli
import yaml
from support import models
from support.project import LAGGARD, ROOT

from bot import config
from bot.commands.cli import laggard

COMMANDS = list(laggard.commands.values())
WORKFLOW = ".github/workflows/laggard.yml"
SCHEMA = ROOT / "config/laggard.schema.json"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in fence.findall(page.read_text())]


def test_init_writes_a_config_that_runs(project):
    odd = models.dense(layers=1, axis='rows "and" more')
    project.commit({"a/onnx/model.onnx": models.dense(layers=1), "b/x.onnx": odd})
    project.write({"c/x.onnx": models.dense(layers=1), ".gitignore": "out", "out/y.onnx": odd})
    assert project.laggard("init", "--action", "o/laggard@v1").code == 0
    result = project.laggard("run")
    assert result.code == 0
    assert {m["benchmark"] for m in result.data["measurements"]} == {"a", "b/x.onnx", "c/x.onnx"}
    assert "dims = { batch = 1 }" in (project.path / "laggard.toml").read_text()
    workflow = yaml.safe_load((project.path / WORKFLOW).read_text())
    assert workflow["permissions"] == {}
    assert workflow["jobs"]["compare"]["permissions"]["contents"] == "read"
    assert workflow["jobs"]["record"]["steps"][-1]["uses"] == "o/laggard@v1"


def test_init_gives_awkward_files_names_that_work(project):
    paths = ["bert/onnx/model_quantized.onnx", " lead.onnx", "x" * 230 + ".onnx"]
    project.write(dict.fromkeys(paths, models.dense(layers=1)))
    project.laggard("init")
    result = project.laggard("run")
    names = {measured["benchmark"] for measured in result.data["measurements"]}
    assert (result.code, names) == (0, {"bert/model_quantized", "lead", "x" * 200})


def test_init_says_that_git_ignores_the_only_model(project):
    project.write({".gitignore": "*.onnx", "out/m.onnx": models.dense(layers=1)})
    assert "Git ignores out/m.onnx" in project.laggard("init").output


@pytest.mark.parametrize("command", ["dashboard", "replay"])
def test_a_repository_without_commits_has_no_history(project, command, monkeypatch):
    monkeypatch.delenv("GITHUB_EVENT_PATH", raising=False)
    result = project.laggard(command)
    assert (result.code, "Commit first" in result.output) == (2, True)


def test_init_overwrites_nothing(project):
    project.write({"laggard.toml": "mine", WORKFLOW: "mine"})
    assert project.laggard("init").output.count("Kept") == 2
    assert {(project.path / name).read_text() for name in ("laggard.toml", WORKFLOW)} == {"mine"}


@pytest.mark.parametrize("files", [{}, {"m.onnx": b"not\na model"}])
def test_init_writes_a_valid_config_without_a_sound_model(project, files):
    project.write(files)
    assert project.laggard("init").code == 0
    assert len(config.read(project.path / "laggard.toml").benchmark) == 1


def test_the_json_schema_is_current():
    generated = runpy.run_path(ROOT / ".github/scripts/schema.py")["text"]()
    assert SCHEMA.read_text() == generated, "run `make schema`"


def test_the_manual_s_configs_suit_both_laggard_and_editors():
    schema = json.loads(SCHEMA.read_text())
    for text in [*examples("toml"), *(file.read_text() for file in ROOT.glob("config/*.toml"))]:
        config.expand(config.parse(text, "the manual", needs_benchmark=False))
        jsonschema.validate(tomli.loads(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"defaults": {"treshold": "3%"}}, schema)


def test_the_manual_s_commands_and_options_exist():
    known = {command.name: command for command in COMMANDS}
    text = "\n".join(page.read_text() for page in PAGES)
    lines = [*re.findall(r"`(laggard [a-z][^`]+)`", text), *"".join(examples("sh")).splitlines()]
    used = [line.split("#")[0].split() for line in lines if line.startswith("laggard ")]
    for _, name, *words in used:
        options = {flag for parameter in known[name].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options | {"--help"}
    assert {words[1] for words in used} == set(known)


def test_the_manual_s_workflows_use_inputs_that_exist():
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]

    def steps(node):
        if isinstance(node, dict) and "laggard@" in node.get("uses", ""):
            yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from steps(child) if isinstance(child, dict | list) else ()

    found = list(steps([yaml.safe_load(block) for block in examples("yaml")]))
    assert found
    assert {key for step in found for key in step.get("with", {})} <= set(inputs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_s_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        titles = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_has_an_example_and_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", LAGGARD, command.name, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert re.search(rf"^ +laggard {command.name}\b", done.stdout, re.MULTILINE)
    assert not re.search(r"\| +(numpy|pydantic|rich|scipy|github)$", done.stderr, re.MULTILINE)
