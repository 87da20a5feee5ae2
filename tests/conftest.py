import os

import pytest
from hypothesis import settings
from support import action, models, octokit, scripted
from support.github import GitHub
from support.project import CONFIG, Project
from support.served import Served
from support.team import Team

from bot.process.launchers import Launchers
from bot.workloads import registry

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_host(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setenv("LAGGARD_LOCK", str(tmp_path / "lock"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("COLUMNS", "1000")


@pytest.fixture
def no_processes(monkeypatch):
    """Commands and the action's steps run in this process, which knows the scripted workload."""
    monkeypatch.setattr(registry, "KINDS", [scripted.Scripted])
    monkeypatch.setattr(Launchers, "start", lambda *_: None)
    monkeypatch.setattr(Project, "execute", Project.execute_here)
    monkeypatch.setattr(action.Job, "execute", action.Job.execute_here)


@pytest.fixture
def served(no_processes, monkeypatch):
    monkeypatch.setattr(registry, "KINDS", [Served])


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project")


@pytest.fixture
def github(tmp_path):
    with GitHub(tmp_path / "github") as server:
        yield server


@pytest.fixture(params=["plain", pytest.param("described", marks=pytest.mark.system)])
def hub(request, tmp_path):
    """A GitHub that, in the system tests, holds all traffic to GitHub's own OpenAPI description."""
    description = octokit.description() if request.param == "described" else None
    with GitHub(tmp_path / "github", description) as server:
        yield server


@pytest.fixture
def team(tmp_path, github):
    team = Team(tmp_path, github)
    files = {"laggard.toml": CONFIG, "m.onnx": models.dense(), "bot/__init__.py": "1/0"}
    team.first = team.push(files)
    return team


@pytest.fixture
def scripted_team(tmp_path, github, no_processes):
    team = Team(tmp_path, github)
    team.first = team.push({"laggard.toml": scripted.CONFIG, **scripted.slower(0)})
    return team
